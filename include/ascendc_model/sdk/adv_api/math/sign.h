#include <ascendc_model/kernel.h>
