/* What the model's calls compute, against values worked out from the API's manual. It needs nothing of the harness. */
#include "kernel_operator.h"
#include "simt_api/math_functions.h"

#include <opfuzz/ascendc.h>

using namespace AscendC;

namespace {

int failures;

#define CHECK(...) (failures += !(__VA_ARGS__) && printf("line %d: %s\n", __LINE__, #__VA_ARGS__) > 0)

/* 4 KiB at a place of its own, which holds first, first + 1, ... */
template <class T> LocalTensor<T> counting(int place, int first = 0) {
    LocalTensor<T> tensor(TPosition::VECCALC, 4096 * place, 4096 / sizeof(T));
    for (uint32_t i = 0; i < tensor.GetSize(); i++) {
        tensor.SetValue(i, first + static_cast<int>(i));
    }
    return tensor;
}

template <class T> bool holds(const LocalTensor<T> &tensor, uint32_t first, std::initializer_list<double> values) {
    return std::all_of(values.begin(), values.end(),
                       [&](double value) { return static_cast<double>(tensor.GetValue(first++)) == value; });
}

template <class To> uint32_t code(double value, RoundMode mode, bool saturate = false) {
    return model::narrow<To>(value, mode, saturate).code;
}

void formats() {
    using R = RoundMode;
    for (uint32_t bits = 0; bits < 0x7c00; bits += 7) {
        half value = __builtin_bit_cast(half, static_cast<uint16_t>(bits));
        CHECK(static_cast<float>(value) ==
              std::ldexp(static_cast<float>(bits % 1024 + (bits >= 1024) * 1024), max(bits / 1024, 1U) - 25));
        CHECK(half(static_cast<float>(value)).code == bits);
    }
    CHECK(code<half>(2049, R::CAST_RINT) == 0x6800 && code<half>(2049, R::CAST_ROUND) == 0x6801);
    CHECK(code<half>(-2049, R::CAST_FLOOR) == 0xe801 && code<half>(-2049, R::CAST_CEIL) == 0xe800);
    CHECK(code<half>(2048.5, R::CAST_ODD) == 0x6801 && code<half>(1e-30, R::CAST_CEIL) == 1);
    CHECK(code<half>(65520, R::CAST_RINT) == 0x7c00 && code<half>(1e9, R::CAST_TRUNC) == 0x7bff);
    CHECK(code<bfloat16_t>(257, R::CAST_RINT) == 0x4380 && code<bfloat16_t>(259, R::CAST_RINT) == 0x4382);
    CHECK(code<fp8_e4m3fn_t>(448, R::CAST_RINT) == 0x7e && code<fp8_e4m3fn_t>(480, R::CAST_RINT) == 0x7f);
    CHECK(code<fp8_e4m3fn_t>(480, R::CAST_RINT, true) == 0x7e && code<fp8_e5m2_t>(-1e6, R::CAST_RINT) == 0xfc);
    CHECK(code<fp4x2_e2m1_t>(5, R::CAST_RINT) == 6 && code<fp4x2_e2m1_t>(-100, R::CAST_RINT) == 15);
    CHECK(code<fp4x2_e1m2_t>(0.75, R::CAST_RINT) == 3 && code<fp4x2_e1m2_t>(NAN, R::CAST_RINT) == 0);
    CHECK(model::narrow<uint8_t>(257.0, R::CAST_RINT, false) == 1 &&
          model::narrow<uint8_t>(257.0, R::CAST_RINT, true) == 255);
    CHECK(model::narrow<float>((int64_t{1} << 60) + (int64_t{1} << 36) + 1) == 0x1.000002p60f);
}

void masks_and_strides() {
    auto a = counting<float>(0), b = counting<float>(1, 1000), c = counting<float>(2, -5000);
    Add(c, a, b, 9, 2, {2, 1, 0, 16, 8, 1});
    CHECK(holds(c, 7, {1014, -4992}) && holds(c, 16, {1008, -4983}) && holds(c, 128, {1072}));
    uint64_t odd[] = {0xa};
    Muls(c, a, 2, odd, 1, {});
    CHECK(holds(c, 0, {1000, 2, 1004, 6}));
    SetMaskCount();
    SetVectorMask<float, MaskMode::COUNTER>(70);
    Adds<float, false>(c[256], a, 0.5f, MASK_PLACEHOLDER, 1, {});
    CHECK(holds(c, 325, {69.5, -4674}));
    Subs(c, 10.0f, a, 2);
    Axpy(c, b, 2.0f, 2);
    CHECK(holds(c, 0, {2010, 2011}));
    auto halves = counting<half>(3, 5);
    Cast(c, halves, RoundMode::CAST_NONE, 64, 2, {1, 1, 8, 4});
    CHECK(holds(c, 63, {68, 69}));
    Muls(c, a, 0.5f, 8);
    Cast(c, c, RoundMode::CAST_RINT, 8);
    CHECK(holds(c, 0, {0, 0, 1, 2, 2, 2}));
}

/* Each result is one of the exact value's neighbours, and not always the nearer. */
void one_ulp() {
    auto x = counting<float>(0, 1), y = counting<float>(1);
    Ln(y, x, 1024);
    int missed = 0;
    for (uint32_t i = 0; i < 1024; i++) {
        double exact = std::log(i + 1.0);
        CHECK(std::nextafter(y(i), -INFINITY) < exact && exact < std::nextafter(y(i), INFINITY));
        missed += y(i) != static_cast<float>(exact);
    }
    CHECK(y(0) == 0 && missed > 300);
}

void choices_and_reductions() {
    auto a = counting<float>(0), c = counting<float>(1, -5000), work = counting<float>(2);
    auto bits = counting<uint8_t>(3);
    Compares(bits, a, 66.0f, CMPMODE::LT, 128);
    Select(c, bits, a, -1.0f, SELMODE::VSEL_TENSOR_SCALAR_MODE, 128);
    CHECK(holds(bits, 7, {255, 3, 0}) && holds(c, 64, {64, 65, -1}));
    ReduceSum(work, a, work, 100);
    ReduceMax(work[2], c, work, 128, true);
    CHECK(work(0) == 4950 && work(2) == 65 && work.ReinterpretCast<int32_t>()(3) == 65);
    BlockReduceSum(work, a, 2, 64, 1, 1, 8);
    CHECK(holds(work, 7, {476, 540}));
    WholeReduceMin(work, a, 10, 2, 3, 1, 2, ReduceOrder::ORDER_ONLY_VALUE);
    CHECK(work(0) == 0 && work(3) == 16);
    uint32_t shape[] = {3, 8};
    ReduceSum<float, Pattern::Reduce::RA>(work, a, shape, true);
    CHECK(holds(work, 0, {24, 27}));
}

void narrow_types() {
    auto values = counting<bfloat16_t>(0), back = counting<bfloat16_t>(1);
    auto bytes = counting<uint8_t>(2);
    Cast(bytes.ReinterpretCast<fp4x2_e2m1_t>(), values, RoundMode::CAST_FLOOR, 8);
    Cast(back, bytes.ReinterpretCast<fp4x2_e2m1_t>(), RoundMode::CAST_NONE, 8);
    CHECK(holds(bytes, 0, {0x20, 0x54, 0x66, 0x77, 4}) && holds(back, 4, {4, 4, 6, 6}));
    Cast(bytes.ReinterpretCast<fp8_e8m0_t>(), values, RoundMode::CAST_NONE, 5);
    CHECK(holds(bytes, 0, {0, 127, 128, 128, 129}));
    auto wide = counting<float>(3, 16);
    Cast(bytes.ReinterpretCast<fp8_e4m3fn_t>(), wide, RoundMode::CAST_RINT, 4);
    Cast(wide, bytes.ReinterpretCast<fp8_e4m3fn_t>(), RoundMode::CAST_NONE, 4);
    CHECK(holds(wide, 0, {16, 16, 18, 20}));
    auto halves = counting<half>(4, 6);
    Cast(bytes.ReinterpretCast<int4b_t>(), halves, RoundMode::CAST_RINT, 4);
    CHECK(holds(bytes, 0, {0x76, 0x77}));
}

void moves() {
    auto a = counting<int32_t>(0), c = counting<int32_t>(1, -5000);
    Brcb(c, a, 2, {1, 8});
    CHECK(holds(c, 71, {8, 9}));
    auto offsets = counting<uint32_t>(2);
    Muls(offsets, offsets, 12, 4);
    Gather(c, a, offsets, 4, 4);
    CHECK(holds(c, 0, {1, 4, 7, 10}));
    uint64_t kept = 0;
    GatherMask(c, a, 4, false, 0, {1, 2, 8, 0}, kept);
    CHECK(kept == 32 && holds(c, 15, {61, 65}));
    auto shorts = counting<int16_t>(3), turned = counting<int16_t>(4);
    Transpose(turned, shorts);
    CHECK(holds(turned, 15, {240, 1, 17}));

    int32_t memory[12] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
    GlobalTensor<int32_t> global;
    global.SetGlobalBuffer(memory);
    DataCopyPad(c, global, DataCopyExtParams{2, 12, 8, 1, 0}, {true, 1, 2, -7});
    CHECK(holds(c, 0, {-7, 0, 1, 2, -7, -7, -7, -7}) && holds(c, 16, {-7, 5, 6, 7}));
    DataCopy(c, global, NdDmaParams<int32_t, 2>{{{4, 1}, {1, 4}, {3, 2}, {1, 0}, {0, 0}}, -1});
    CHECK(holds(c, 0, {-1, 0, 4, 8, -1, 1, 5, 9}));
    DataCopyPad(global, a, DataCopyExtParams{2, 8, 1, 4, 0});
    CHECK(memory[2] == 2 && memory[3] == 16 && memory[4] == 17 && memory[5] == 5);
}

constexpr Reg::CastTrait odd_places{Reg::RegLayout::ONE, Reg::SatMode::SAT, Reg::MaskMergeMode::ZEROING,
                                    RoundMode::CAST_RINT};

void registers() {
    using namespace Reg;
    auto halves = counting<half>(0);
    auto out = counting<float>(1, -5000);
    RegTensor<half> even, odd;
    RegTensor<float> wide, other;
    uint32_t left = 70;
    MaskReg all = UpdateMask<float>(left), six = UpdateMask<float>(left), every_half = CreateMask<half>();
    LoadAlign<half, LoadDist::DIST_DINTLV_B16>(even, odd, halves.GetPhyAddr());
    Reg::Cast<float, half, odd_places>(wide, odd, every_half);
    CHECK(left == 0 && wide.get(0) == 3 && wide.get(63) == 255);
    Reg::Adds(other, wide, 1.0f, six);
    CHECK(other.get(5) == 24 && other.get(6) == 0);
    float *to = out.GetPhyAddr();
    StoreAlign<float, PostLiteral::POST_MODE_UPDATE>(to, other, 8, six);
    CHECK(to == out.GetPhyAddr(8) && holds(out, 5, {24, -4994}));
    Reduce<ReduceType::MAX>(other, other, all);
    CHECK(other.get(0) == 24 && model::get_lane<int32_t>(other.bytes, 1) == 5);
    Reg::Interleave(even, odd, even, odd);
    CHECK(even.get(3) == 3 && odd.get(0) == 128);
    RegTensor<fp4x2_e2m1_t> nibbles;
    Reg::Cast<fp4x2_e2m1_t, half, odd_places>(nibbles, even, every_half);
    CHECK(nibbles.bytes[0] == 0 && nibbles.bytes[1] == 0x20 && nibbles.bytes[5] == 0x54);
    RegTensor<uint32_t> words;
    RegTensor<uint16_t> packed;
    Reg::Arange(words, 65536);
    Pack<uint16_t, uint32_t, HighLowPart::HIGHEST>(packed, words);
    CHECK(packed.get(63) == 0 && packed.get(66) == 2);
    LoadAlign<half, LoadDist::DIST_E2B_B16>(even, halves.GetPhyAddr());
    CHECK(even.get(15) == 0 && even.get(16) == 1);
}

void launches() {
    std::vector<std::vector<int64_t>> orders;
    for (int n = 0; n < 8; n++) {
        std::vector<int64_t> &order = orders.emplace_back();
        opfuzz::ascendc::launch(
            3, [&](int) { order.push_back(GetBlockIdx()), SyncAll(), CHECK(order.size() == 3); }, n % 4);
    }
    CHECK(std::equal(orders.begin(), orders.begin() + 4, orders.begin() + 4) &&
          std::count(orders.begin(), orders.end(), orders[0]) < 8);
    int32_t cells[2] = {}, calls = 0;
    auto fill = [](int32_t *first, GM_ADDR second, int32_t &count) { *first = 1, *second = 2, count++; };
    opfuzz::ascendc::launch(1, fill, cells, static_cast<void *>(cells + 1), calls);
    CHECK(cells[0] == 1 && cells[1] == 2 && calls == 1);
    CHECK(opfuzz::ascendc::launch(0, formats) == OPFUZZ_INVALID_ARGUMENT);
}

template <class T> void fast_division() {
    constexpr T most = std::numeric_limits<T>::max();
    const T numbers[] = {1, 2, 3, 7, 64, 641, 65535, 1000003, most / 2, most / 2 + 1, most / 2 + 2, most - 1, most};
    for (T divisor : numbers) {
        T magic = 0, shift = 0;
        GetUintDivMagicAndShift(magic, shift, divisor);
        for (T dividend : numbers) {
            CHECK(Simt::UintDiv(dividend, magic, shift) == dividend / divisor);
        }
    }
}

void tally(int32_t *sum, half *largest, uint32_t *ring) {
    asc_atomic_add(sum, static_cast<int32_t>(threadIdx.x));
    asc_atomic_max(largest, __float2half(rsqrtf(static_cast<float>(threadIdx.x + 4))));
    asc_atomic_inc(ring, 4);
}

void threads() {
    int32_t sum = INT32_MAX - 20;
    half largest = 0;
    uint32_t ring = 0;
    asc_vf_call<tally>(dim3(7), &sum, &largest, &ring);
    CHECK(sum == INT32_MIN && __half2float(largest) == 0.5F && ring == 2);
    CHECK(asc_atomic_cas(&ring, 3, 9) == 2 && asc_atomic_cas(&ring, 2, 9) == 2 && ring == 9);
    CHECK(asc_atomic_dec(&ring, 5) == 9 && asc_atomic_dec(&ring, 6) == 5 && ring == 4);
    CHECK(__umulhi(0x80000000, 6) == 3 && __float_as_uint(1) == 0x3f800000);
    fast_division<uint32_t>();
    fast_division<uint64_t>();
}

ASCENDC_TPL_ARGS_DECL(Example, ASCENDC_TPL_DATATYPE_DECL(T, C_DT_FLOAT, C_DT_BF16, ASCENDC_TPL_INPUT(0)),
                      ASCENDC_TPL_UINT_DECL(tile, 4, ASCENDC_TPL_UI_MIX, 1, 3, 5, 64))
ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_DATATYPE_SEL(T, C_DT_FLOAT, C_DT_BF16),
                                     ASCENDC_TPL_UINT_SEL(tile, ASCENDC_TPL_UI_LIST, 4, 64)))

template <class T, int tile> void templated(GM_ADDR, GM_ADDR y, GM_ADDR, GM_ADDR) {
    *reinterpret_cast<int32_t *>(y) = tile + sizeof(T);
}

IMPL_OP_OPTILING(Example).Tiling([](gert::TilingContext *context) {
    context->SetTilingKey(GET_TPL_TILING_KEY(C_DT_BF16, *context->GetAttrs()->GetInt(0)));
    return context->SetBlockDim(1);
});

void template_keys() {
    static_assert(GET_TPL_TILING_KEY(C_DT_BF16, 64) == 27 + (3 << 8));
    int32_t result = 0;
    opfuzz_tensor y{&result, OPFUZZ_INT32, 0, nullptr, nullptr};
    auto feature_of = [&](int size) -> size_t {
        opfuzz::ascendc::Operator("Example", {nullptr}, {&y}, {size}).run<ascendc_keys>([](auto type, auto tile) {
            return templated<opfuzz::ascendc::TypeOf<decltype(type)>, tile>;
        });
        return opfuzz::ascendc::detail::last_feature;
    };
    size_t first = feature_of(4);
    CHECK(result == 6 && feature_of(64) != first);
    CHECK(result == 66);
}

} // namespace

int main() {
    for (auto kernel :
         {formats, masks_and_strides, one_ulp, choices_and_reductions, narrow_types, moves, registers, threads}) {
        CHECK(opfuzz::ascendc::launch(1, kernel) == OPFUZZ_OK);
    }
    launches();
    template_keys();
    return failures != 0;
}
