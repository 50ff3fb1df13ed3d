#include <ascendc_model/template_keys.h>
