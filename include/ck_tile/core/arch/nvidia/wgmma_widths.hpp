// The wgmma instruction at each N. No template can list the operands of an asm statement, so macros
// write them out. The rest of the text comes in through "C" operands, which need CUDA 12.4.
#pragma once

#include "ck_tile/core/arch/arch.hpp"
#include "ck_tile/core/arch/nvidia/ptx.hpp"

#if CK_TILE_DETAIL_SM90A
namespace ck_tile::detail::ptx {

template <typename Sum, index_t N>
struct wgmma_of_width;

// An accumulator after the first, in the instruction and in the list of outputs.
#define CK_TILE_DETAIL_TEXT(I) ", %" #I
#define CK_TILE_DETAIL_OUT_float(I) , "+f"(d[I])
#define CK_TILE_DETAIL_OUT_int(I) , "+r"(d[I])
#define CK_TILE_DETAIL_FIRST_float "+f"(d[0])
#define CK_TILE_DETAIL_FIRST_int "+r"(d[0])
// Only floats have the two operands that can negate A and B.
#define CK_TILE_DETAIL_SIGNS_float ", 1, 1"
#define CK_TILE_DETAIL_SIGNS_int

#define CK_TILE_DETAIL_ASM(SUM, N, ADDS, TYPES, B, FLAGS, A_TEXT, ...)                             \
    asm volatile("{.reg .pred adds; setp.ne.b32 adds, %" #ADDS ", 0; "                             \
                 "wgmma.mma_async.sync.aligned.m64n" #N "%" #TYPES " {%0" CK_TILE_DETAIL_D##N(     \
                     CK_TILE_DETAIL_TEXT) "}, " A_TEXT ", %" #B                                    \
                                          ", adds" CK_TILE_DETAIL_SIGNS_##SUM "%" #FLAGS ";}"      \
                 : CK_TILE_DETAIL_FIRST_##SUM CK_TILE_DETAIL_D##N(CK_TILE_DETAIL_OUT_##SUM)        \
                 : "r"(adds), "C"(Types::text), "l"(b), "C"(Flags::text), __VA_ARGS__)

// After N come the numbers of the inputs, which follow those of the N / 2 accumulators.
// NOLINTBEGIN(bugprone-macro-parentheses): SUM is a type
#define CK_TILE_DETAIL_WGMMA(SUM, N, ADDS, TYPES, B, FLAGS, A0, A1, A2, A3)                        \
    template <>                                                                                    \
    struct wgmma_of_width<SUM, N> {                                                                \
        template <typename Types, typename Flags>                                                  \
        CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void start(SUM* d, std::uint64_t a,             \
                                                              std::uint64_t b, int adds) {         \
            CK_TILE_DETAIL_ASM(SUM, N, ADDS, TYPES, B, FLAGS, "%" #A0, "l"(a));                    \
        }                                                                                          \
        template <typename Types, typename Flags>                                                  \
        CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void start(SUM* d, dwords<4> a,                 \
                                                              std::uint64_t b, int adds) {         \
            CK_TILE_DETAIL_ASM(SUM, N, ADDS, TYPES, B, FLAGS,                                      \
                               "{%" #A0 ", %" #A1 ", %" #A2 ", %" #A3 "}", "r"(a.at[0]),           \
                               "r"(a.at[1]), "r"(a.at[2]), "r"(a.at[3]));                          \
        }                                                                                          \
    };
// NOLINTEND(bugprone-macro-parentheses)

// F of each accumulator but the first.
#define CK_TILE_DETAIL_D8(F) F(1) F(2) F(3)
#define CK_TILE_DETAIL_D16(F) CK_TILE_DETAIL_D8(F) F(4) F(5) F(6) F(7)
#define CK_TILE_DETAIL_D24(F) CK_TILE_DETAIL_D16(F) F(8) F(9) F(10) F(11)
#define CK_TILE_DETAIL_D32(F) CK_TILE_DETAIL_D24(F) F(12) F(13) F(14) F(15)
#define CK_TILE_DETAIL_D40(F) CK_TILE_DETAIL_D32(F) F(16) F(17) F(18) F(19)
#define CK_TILE_DETAIL_D48(F) CK_TILE_DETAIL_D40(F) F(20) F(21) F(22) F(23)
#define CK_TILE_DETAIL_D56(F) CK_TILE_DETAIL_D48(F) F(24) F(25) F(26) F(27)
#define CK_TILE_DETAIL_D64(F) CK_TILE_DETAIL_D56(F) F(28) F(29) F(30) F(31)
#define CK_TILE_DETAIL_D72(F) CK_TILE_DETAIL_D64(F) F(32) F(33) F(34) F(35)
#define CK_TILE_DETAIL_D80(F) CK_TILE_DETAIL_D72(F) F(36) F(37) F(38) F(39)
#define CK_TILE_DETAIL_D88(F) CK_TILE_DETAIL_D80(F) F(40) F(41) F(42) F(43)
#define CK_TILE_DETAIL_D96(F) CK_TILE_DETAIL_D88(F) F(44) F(45) F(46) F(47)
#define CK_TILE_DETAIL_D104(F) CK_TILE_DETAIL_D96(F) F(48) F(49) F(50) F(51)
#define CK_TILE_DETAIL_D112(F) CK_TILE_DETAIL_D104(F) F(52) F(53) F(54) F(55)
#define CK_TILE_DETAIL_D120(F) CK_TILE_DETAIL_D112(F) F(56) F(57) F(58) F(59)
#define CK_TILE_DETAIL_D128(F) CK_TILE_DETAIL_D120(F) F(60) F(61) F(62) F(63)
#define CK_TILE_DETAIL_D136(F) CK_TILE_DETAIL_D128(F) F(64) F(65) F(66) F(67)
#define CK_TILE_DETAIL_D144(F) CK_TILE_DETAIL_D136(F) F(68) F(69) F(70) F(71)
#define CK_TILE_DETAIL_D152(F) CK_TILE_DETAIL_D144(F) F(72) F(73) F(74) F(75)
#define CK_TILE_DETAIL_D160(F) CK_TILE_DETAIL_D152(F) F(76) F(77) F(78) F(79)
#define CK_TILE_DETAIL_D168(F) CK_TILE_DETAIL_D160(F) F(80) F(81) F(82) F(83)
#define CK_TILE_DETAIL_D176(F) CK_TILE_DETAIL_D168(F) F(84) F(85) F(86) F(87)
#define CK_TILE_DETAIL_D184(F) CK_TILE_DETAIL_D176(F) F(88) F(89) F(90) F(91)
#define CK_TILE_DETAIL_D192(F) CK_TILE_DETAIL_D184(F) F(92) F(93) F(94) F(95)
#define CK_TILE_DETAIL_D200(F) CK_TILE_DETAIL_D192(F) F(96) F(97) F(98) F(99)
#define CK_TILE_DETAIL_D208(F) CK_TILE_DETAIL_D200(F) F(100) F(101) F(102) F(103)
#define CK_TILE_DETAIL_D216(F) CK_TILE_DETAIL_D208(F) F(104) F(105) F(106) F(107)
#define CK_TILE_DETAIL_D224(F) CK_TILE_DETAIL_D216(F) F(108) F(109) F(110) F(111)
#define CK_TILE_DETAIL_D232(F) CK_TILE_DETAIL_D224(F) F(112) F(113) F(114) F(115)
#define CK_TILE_DETAIL_D240(F) CK_TILE_DETAIL_D232(F) F(116) F(117) F(118) F(119)
#define CK_TILE_DETAIL_D248(F) CK_TILE_DETAIL_D240(F) F(120) F(121) F(122) F(123)
#define CK_TILE_DETAIL_D256(F) CK_TILE_DETAIL_D248(F) F(124) F(125) F(126) F(127)

CK_TILE_DETAIL_WGMMA(float, 8, 4, 5, 6, 7, 8, 9, 10, 11)
CK_TILE_DETAIL_WGMMA(float, 16, 8, 9, 10, 11, 12, 13, 14, 15)
CK_TILE_DETAIL_WGMMA(float, 24, 12, 13, 14, 15, 16, 17, 18, 19)
CK_TILE_DETAIL_WGMMA(float, 32, 16, 17, 18, 19, 20, 21, 22, 23)
CK_TILE_DETAIL_WGMMA(float, 40, 20, 21, 22, 23, 24, 25, 26, 27)
CK_TILE_DETAIL_WGMMA(float, 48, 24, 25, 26, 27, 28, 29, 30, 31)
CK_TILE_DETAIL_WGMMA(float, 56, 28, 29, 30, 31, 32, 33, 34, 35)
CK_TILE_DETAIL_WGMMA(float, 64, 32, 33, 34, 35, 36, 37, 38, 39)
CK_TILE_DETAIL_WGMMA(float, 72, 36, 37, 38, 39, 40, 41, 42, 43)
CK_TILE_DETAIL_WGMMA(float, 80, 40, 41, 42, 43, 44, 45, 46, 47)
CK_TILE_DETAIL_WGMMA(float, 88, 44, 45, 46, 47, 48, 49, 50, 51)
CK_TILE_DETAIL_WGMMA(float, 96, 48, 49, 50, 51, 52, 53, 54, 55)
CK_TILE_DETAIL_WGMMA(float, 104, 52, 53, 54, 55, 56, 57, 58, 59)
CK_TILE_DETAIL_WGMMA(float, 112, 56, 57, 58, 59, 60, 61, 62, 63)
CK_TILE_DETAIL_WGMMA(float, 120, 60, 61, 62, 63, 64, 65, 66, 67)
CK_TILE_DETAIL_WGMMA(float, 128, 64, 65, 66, 67, 68, 69, 70, 71)
CK_TILE_DETAIL_WGMMA(float, 136, 68, 69, 70, 71, 72, 73, 74, 75)
CK_TILE_DETAIL_WGMMA(float, 144, 72, 73, 74, 75, 76, 77, 78, 79)
CK_TILE_DETAIL_WGMMA(float, 152, 76, 77, 78, 79, 80, 81, 82, 83)
CK_TILE_DETAIL_WGMMA(float, 160, 80, 81, 82, 83, 84, 85, 86, 87)
CK_TILE_DETAIL_WGMMA(float, 168, 84, 85, 86, 87, 88, 89, 90, 91)
CK_TILE_DETAIL_WGMMA(float, 176, 88, 89, 90, 91, 92, 93, 94, 95)
CK_TILE_DETAIL_WGMMA(float, 184, 92, 93, 94, 95, 96, 97, 98, 99)
CK_TILE_DETAIL_WGMMA(float, 192, 96, 97, 98, 99, 100, 101, 102, 103)
CK_TILE_DETAIL_WGMMA(float, 200, 100, 101, 102, 103, 104, 105, 106, 107)
CK_TILE_DETAIL_WGMMA(float, 208, 104, 105, 106, 107, 108, 109, 110, 111)
CK_TILE_DETAIL_WGMMA(float, 216, 108, 109, 110, 111, 112, 113, 114, 115)
CK_TILE_DETAIL_WGMMA(float, 224, 112, 113, 114, 115, 116, 117, 118, 119)
CK_TILE_DETAIL_WGMMA(float, 232, 116, 117, 118, 119, 120, 121, 122, 123)
CK_TILE_DETAIL_WGMMA(float, 240, 120, 121, 122, 123, 124, 125, 126, 127)
CK_TILE_DETAIL_WGMMA(float, 248, 124, 125, 126, 127, 128, 129, 130, 131)
CK_TILE_DETAIL_WGMMA(float, 256, 128, 129, 130, 131, 132, 133, 134, 135)

// The integer instruction lacks half of the widths. These are 8, 16 and the multiples of 32.
CK_TILE_DETAIL_WGMMA(int, 8, 4, 5, 6, 7, 8, 9, 10, 11)
CK_TILE_DETAIL_WGMMA(int, 16, 8, 9, 10, 11, 12, 13, 14, 15)
CK_TILE_DETAIL_WGMMA(int, 32, 16, 17, 18, 19, 20, 21, 22, 23)
CK_TILE_DETAIL_WGMMA(int, 64, 32, 33, 34, 35, 36, 37, 38, 39)
CK_TILE_DETAIL_WGMMA(int, 96, 48, 49, 50, 51, 52, 53, 54, 55)
CK_TILE_DETAIL_WGMMA(int, 128, 64, 65, 66, 67, 68, 69, 70, 71)
CK_TILE_DETAIL_WGMMA(int, 160, 80, 81, 82, 83, 84, 85, 86, 87)
CK_TILE_DETAIL_WGMMA(int, 192, 96, 97, 98, 99, 100, 101, 102, 103)
CK_TILE_DETAIL_WGMMA(int, 224, 112, 113, 114, 115, 116, 117, 118, 119)
CK_TILE_DETAIL_WGMMA(int, 256, 128, 129, 130, 131, 132, 133, 134, 135)

#undef CK_TILE_DETAIL_WGMMA
#undef CK_TILE_DETAIL_ASM
#undef CK_TILE_DETAIL_SIGNS_int
#undef CK_TILE_DETAIL_SIGNS_float
#undef CK_TILE_DETAIL_FIRST_int
#undef CK_TILE_DETAIL_FIRST_float
#undef CK_TILE_DETAIL_OUT_int
#undef CK_TILE_DETAIL_OUT_float
#undef CK_TILE_DETAIL_TEXT

} // namespace ck_tile::detail::ptx
#endif
