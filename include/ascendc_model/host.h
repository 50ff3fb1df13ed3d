/* All that a tiling function includes. */
#include <ascendc_model/host/enumerators.h>

#include <ascendc_model/api.h>
#include <ascendc_model/host/helpers.h>
#include <ascendc_model/host/structs.h>
