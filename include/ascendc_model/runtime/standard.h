/* The standard headers that the model uses. api.h includes them first, so that they keep the caller's sanitizers. */
#ifndef ASCENDC_MODEL_RUNTIME_STANDARD_H
#define ASCENDC_MODEL_RUNTIME_STANDARD_H

#include <array>
#include <cassert>
#include <cfloat>
#include <climits>
#include <cmath>
#include <condition_variable>
#include <cstdarg>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <limits>
#include <memory>
#include <mutex>
#include <thread>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#endif
