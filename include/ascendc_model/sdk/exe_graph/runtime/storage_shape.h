#include <ascendc_model/host.h>
