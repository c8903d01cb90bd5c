// What is known of the AMD chip being compiled for. Part of config.hpp.
#pragma once

// CK Tile's names for the chip families. Like clang's names for the chips, they are defined in
// HIP's device pass only.
#if defined(__gfx940__) || defined(__gfx941__) || defined(__gfx942__) || defined(__gfx950__) ||    \
    defined(__gfx9_4_generic__)
#define __gfx94__
#endif
#if defined(__gfx908__) || defined(__gfx90a__) || defined(__gfx94__)
#define __gfx9__
#endif
#if defined(__gfx1030__) || defined(__gfx1031__) || defined(__gfx1032__) ||                        \
    defined(__gfx1033__) || defined(__gfx1034__) || defined(__gfx1035__) ||                        \
    defined(__gfx1036__) || defined(__gfx10_3_generic__)
#define __gfx103__
#endif
#if defined(__GFX11__)
#define __gfx11__
#endif
#if defined(__gfx1200__) || defined(__gfx1201__) || defined(__gfx12_generic__)
#define __gfx12__
#endif

// Other chips have other buffer descriptors, counters and cache bits.
#if defined(__HIP_DEVICE_COMPILE__) && !defined(__GFX9__) && !defined(__GFX10__) &&                \
    !defined(__gfx11__) && !defined(__gfx12__)
#error "ck_tile does not know this AMD chip: compile for gfx9, gfx10, gfx11, gfx1200 or gfx1201"
#endif

// HIP's host pass cannot see the chip, yet both passes must agree on every type and public
// constant. Those that depend on the chip therefore follow CK_TILE_TARGET_GFX. A build sets it to
// 950 if its only chip is gfx950, and to 1200 if it has only gfx1200 and gfx1201. The emulator
// sets it as a build for the emulated chip would.
#ifndef CK_TILE_TARGET_GFX
#if defined(__HIP__) || defined(__CUDACC__) || !defined(CK_TILE_EMULATED_GFX)
#define CK_TILE_TARGET_GFX 0
#elif CK_TILE_EMULATED_GFX == 950
#define CK_TILE_TARGET_GFX 950
#elif CK_TILE_EMULATED_GFX == 1201
#define CK_TILE_TARGET_GFX 1200
#else
#define CK_TILE_TARGET_GFX 0
#endif
#elif CK_TILE_TARGET_GFX != 950 && CK_TILE_TARGET_GFX != 1200
#error "CK_TILE_TARGET_GFX must be 950 or 1200: leave it undefined for other chips"
#elif !defined(__HIP__)
#error "CK_TILE_TARGET_GFX is for HIP compilers only"
#elif defined(__HIP_DEVICE_COMPILE__) && !(CK_TILE_TARGET_GFX == 950 && defined(__gfx950__)) &&    \
    !(CK_TILE_TARGET_GFX == 1200 && defined(__gfx12__))
#error "CK_TILE_TARGET_GFX does not match the chip: leave it undefined in a build for other chips"
#endif
