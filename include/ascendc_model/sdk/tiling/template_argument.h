#include <ascendc_model/api.h>
#include <ascendc_model/template_keys.h>
