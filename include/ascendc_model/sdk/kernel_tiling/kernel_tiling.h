#include <ascendc_model/api.h>
