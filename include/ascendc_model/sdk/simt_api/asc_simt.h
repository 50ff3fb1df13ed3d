#include <ascendc_model/kernel.h>

using namespace AscendC::model::threads;
