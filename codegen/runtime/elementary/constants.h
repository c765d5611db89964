// Written by scripts/fit-constants. A series lists its coefficients from the constant term up.
#pragma once

#if FLOAT_BITS == 32
// A head has so few bits that its product with any exponent is exact.
#define LN_2_HEAD 0x1.62e4p-1f
#define LN_2_TAIL 0x1.7f7d1cp-20f
#define LOG10_2_HEAD 0x1.344p-2f
#define LOG10_2_TAIL 0x1.3509f8p-18f
// pi / 2, in parts of 12 bits and a whole one
#define HALF_PI_PARTS 0x1.922p+0f, -0x1.2aep-18f, -0x1.deap-31f, 0x1.184698p-44f
// pi / 2, in whole parts
#define HALF_PI_WHOLE_PARTS 0x1.921fb6p+0f, -0x1.777a5cp-25f, -0x1.ee59dap-50f
// 2 / pi in binary, after 16 zeros
#define TWO_OVER_PI_WORDS 0xa2f9, 0x836e4e44, 0x1529fc27, 0x57d1f534, 0xddc0db62, 0x95993c43, 0x9041fe51
// (exp(x) - 1 - x) / x^2, for x within 0.35 of 0, to 26.0 bits
#define EXP_SERIES 0x1.fffffep-2f, 0x1.5554a8p-3f, 0x1.55571ep-5f, 0x1.122de2p-7f, 0x1.6b7092p-10f
// (log(1 + x) - x) / x^2, for x from -0.293 to 0.415, to 24.8 bits
#define LOG_SERIES -0x1p-1f, 0x1.555706p-2f, -0x1.000282p-2f, 0x1.98c9aap-3f, -0x1.53ba7ap-3f, 0x1.32447cp-3f, \
    -0x1.22b8bap-3f, 0x1.5bdd2ep-4f
// 2 (atanh(x) - x - x^3 / 3) / x^5 in x^2, for x up to 0.172, to 36.7 bits
#define ATANH_SERIES 0x1.999a04p-2f, 0x1.24510ap-2f, 0x1.dfe2cap-3f
// (sin(x) - x) / x^3 in x^2, for x up to 0.8, to 27.6 bits
#define SIN_SERIES -0x1.555542p-3f, 0x1.110622p-7f, -0x1.98eb98p-13f
// (cos(x) - 1) / x^2 in x^2, for x up to 0.8, to 32.6 bits
#define COS_SERIES -0x1p-1f, 0x1.555548p-5f, -0x1.6c0b08p-10f, 0x1.999a6cp-16f
// (asin(x) - x) / x^3 in x^2, for x up to 0.5, to 27.6 bits
#define ASIN_SERIES 0x1.5555c8p-3f, 0x1.330246p-4f, 0x1.747212p-5f, 0x1.8caecep-6f, 0x1.58f46p-5f
// (atan(x) - x) / x^3 in x^2, for x up to 1.0, to 25.6 bits
#define ATAN_SERIES -0x1.5554cap-2f, 0x1.99759cp-3f, -0x1.22ef6ap-3f, 0x1.b40856p-4f, -0x1.338896p-4f, \
    0x1.5dbd24p-5f, -0x1.06f59p-6f, 0x1.747062p-9f
// (sinh(x) - x) / x^3 in x^2, for x up to 1.0, to 25.3 bits
#define SINH_SERIES 0x1.555598p-3f, 0x1.10f768p-7f, 0x1.ab3fdp-13f
// (tanh(x) - x) / x^3 in x^2, for x up to 1.25, to 26.3 bits
#define TANH_SERIES -0x1.555522p-2f, 0x1.1108d4p-3f, -0x1.b92da4p-5f, 0x1.5f9f86p-6f, -0x1.06bf26p-7f, \
    0x1.485f08p-9f, -0x1.1be53p-11f, 0x1.df1828p-15f
// erf(x) / x in x^2, for x up to 1, to 24.2 bits
#define ERF_SERIES 0x1.20dd74p+0f, -0x1.81265ep-2f, 0x1.ce072ep-4f, -0x1.b58fc4p-6f, 0x1.41f6bep-8f, -0x1.2652d4p-11f
// (1 + 2x) exp(x^2) erfc(x) - 1 in (x - 2) / (x + 2), for x up to 10.5, to 25.4 bits
#define ERFC_SERIES 0x1.1ba03ap-2f, -0x1.7bf622p-4f, -0x1.540856p-3f, 0x1.4ffca8p-3f, -0x1.bc0a22p-5f, \
    -0x1.083826p-7f, 0x1.1ad16p-7f, 0x1.59abb4p-10f, -0x1.41ff04p-10f, -0x1.a57cf8p-12f
// (1 / gamma(1 + x) - 1) / (x (1 - x)) in x - 1/2, for x from 0 to 1, to 24.5 bits
#define GAMMA_SERIES 0x1.06eba8p-1f, -0x1.514d5ep-3f, -0x1.ae7f7cp-5f, 0x1.54fac4p-5f, -0x1.9f3b5ep-8f, \
    -0x1.231f6cp-9f, 0x1.1eb454p-10f
// x times what Stirling's lgamma(x) lacks, in 1 / x^2, for x from 8, to 32.3 bits
#define STIRLING_SERIES 0x1.555546p-4f, -0x1.6a1b3cp-9f
#else
// A head has so few bits that its product with any exponent is exact.
#define LN_2_HEAD 0x1.62e42fefa3p-1
#define LN_2_TAIL 0x1.3de6af278ece6p-42
#define LOG10_2_HEAD 0x1.34413509f7p-2
#define LOG10_2_TAIL 0x1.3fde623e2566bp-43
// pi / 2, in parts of 33 bits and a whole one
#define HALF_PI_PARTS 0x1.921fb544p+0, 0x1.0b4611a6p-34, 0x1.3198a2ep-69, 0x1.b839a252049c1p-104
// pi / 2, in whole parts
#define HALF_PI_WHOLE_PARTS 0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54, -0x1.f1976b7ed8fbcp-110
// 2 / pi in binary, after 40 zeros
#define TWO_OVER_PI_WORDS 0xa2f983, 0x6e4e441529fc2757, 0xd1f534ddc0db6295, 0x993c439041fe5163, 0xabdebbc561b7246e, \
    0x3a424dd2e006492e, 0xea09d1921cfe1deb, 0x1cb129a73ee88235, 0xf52ebb4484e99c70, 0x26b45f7e413991d6, \
    0x39835339f49c845f, 0x8bbdf9283b1ff897, 0xffde05980fef2f11, 0x8b5a0a6d1f6d367e, 0xcf27cb09b74f463f, \
    0x669e5fea2d7527ba, 0xc7ebe5f17b3d0739, 0xf78a5292ea6bfb5f, 0xb11f8d5d08560330
// (exp(x) - 1 - x) / x^2, for x within 0.35 of 0, to 55.2 bits
#define EXP_SERIES 0x1.0000000000006p-1, 0x1.555555555553dp-3, 0x1.5555555551a78p-5, 0x1.1111111117f6bp-7, \
    0x1.6c16c180c673ap-10, 0x1.a01a017b9c669p-13, 0x1.a019a1f479f11p-16, 0x1.71de76a0ed723p-19, \
    0x1.28a72b945cd22p-22, 0x1.ae8c31b1c8a92p-26
// 2 (atanh(x) - x - x^3 / 3) / x^5 in x^2, for x up to 0.172, to 66.1 bits
#define ATANH_SERIES 0x1.9999999999b55p-2, 0x1.2492492453d79p-2, 0x1.c71c7232ad05fp-3, 0x1.745ce826d8875p-3, \
    0x1.3b1f39e11fe5cp-3, 0x1.0f78f8f3c4e45p-3, 0x1.0e822399e2dddp-3
// (sin(x) - x) / x^3 in x^2, for x up to 0.8, to 57.5 bits
#define SIN_SERIES -0x1.5555555555545p-3, 0x1.111111110f27fp-7, -0x1.a01a019b519e8p-13, 0x1.71de34d0b17fcp-19, \
    -0x1.ae5de315a4246p-26, 0x1.5d6ce62d9b2f9p-33
// (cos(x) - 1) / x^2 in x^2, for x up to 0.8, to 63.3 bits
#define COS_SERIES -0x1p-1, 0x1.5555555555547p-5, -0x1.6c16c16c147ebp-10, 0x1.a01a019bcb601p-16, \
    -0x1.27e4f76860c9fp-22, 0x1.1ee980b81864fp-29, -0x1.8f783bbc2edb2p-37
// (asin(x) - x) / x^3 in x^2, for x up to 0.5, to 55.8 bits
#define ASIN_SERIES 0x1.5555555555399p-3, 0x1.333333336d0c6p-4, 0x1.6db6db438bf1dp-5, 0x1.f1c72bdb3836fp-6, \
    0x1.6e89fd4d337c6p-6, 0x1.1c6b575742861p-6, 0x1.c70876a6feda2p-7, 0x1.8e7ce740fc94ep-7, 0x1.ae2946e15bc09p-8, \
    0x1.3e5cdb40af60fp-6, -0x1.075a90079030dp-6, 0x1.04975b2137fa3p-5
// (atan(x) - x) / x^3 in x^2, for x up to 1.0, to 54.7 bits
#define ATAN_SERIES -0x1.555555555541ap-2, 0x1.9999999980c54p-3, -0x1.2492491f00d45p-3, 0x1.c71c707e39cbdp-4, \
    -0x1.745d00489bd71p-4, 0x1.3b129f8d3ac9fp-4, -0x1.1108135f59fabp-4, 0x1.e17286e0dc9d3p-5, -0x1.ad1d3c54bf2d9p-5, \
    0x1.7ea4ed9c4deffp-5, -0x1.4eb75e17df564p-5, 0x1.16206c65d806dp-5, -0x1.a499fbade7921p-6, 0x1.1397e6863be52p-6, \
    -0x1.291161f6fd573p-7, 0x1.f0e78059cda5ep-9, -0x1.2aced437a67e3p-10, 0x1.c824eb3657937p-13, \
    -0x1.4a2bb05843febp-16
// (sinh(x) - x) / x^3 in x^2, for x up to 1.0, to 53.2 bits
#define SINH_SERIES 0x1.5555555555474p-3, 0x1.1111111122387p-7, 0x1.a01a018436bap-13, 0x1.71de4f2d0f0adp-19, \
    0x1.ae549a176b449p-26, 0x1.66f9ce8e06903p-33
// (tanh(x) - x) / x^3 in x^2, for x up to 0.55, to 55.4 bits
#define TANH_SERIES -0x1.5555555555492p-2, 0x1.1111111101f26p-3, -0x1.ba1ba1ad06fdcp-5, 0x1.664f45b17dd5bp-6, \
    -0x1.226ddba69fb09p-7, 0x1.d6c5edcbaff44p-9, -0x1.7cf20890355aap-10, 0x1.2f9918f74e05dp-11, \
    -0x1.b8cfd2ba545cep-13, 0x1.ab69c4bc685b2p-15
// erf(x) / x in x^2, for x up to 1, to 56.0 bits
#define ERF_SERIES 0x1.20dd750429b6dp+0, -0x1.812746b0379b1p-2, 0x1.ce2f21a04082ep-4, -0x1.b82ce311eba5fp-6, \
    0x1.565bccf79918cp-8, -0x1.c02db00a4932ep-11, 0x1.f9a2b66c1a28p-14, -0x1.f4ca130bd4b37p-17, \
    0x1.b97dc7cd14904p-20, -0x1.5bfb9f8386962p-23, 0x1.d6d1129df1c7dp-27, -0x1.aadfed8c5cab7p-31
// (1 + 2x) exp(x^2) erfc(x) - 1 in (x - 4) / (x + 4), for x up to 28.0, to 54.2 bits
#define ERFC_SERIES 0x1.dd2c8b74febf8p-3, -0x1.1df1ad154a29cp-3, 0x1.f7f5df66fb64dp-7, 0x1.16ecefcfa5faap-4, \
    -0x1.9ddb23c3db0abp-4, 0x1.7fee004dfac95p-4, -0x1.0fb06dff7177ep-4, 0x1.3079edf8f5ae8p-5, -0x1.096238526c494p-6, \
    0x1.49c67204a5ef6p-8, -0x1.8d4ac2991eb2p-11, -0x1.a1def103b84bcp-13, 0x1.3be2cb1a59e69p-13, \
    -0x1.995ab01d63b7bp-16, -0x1.78edb370c8844p-17, 0x1.7f0c544e0188cp-18, 0x1.4efa45682f57ap-22, \
    -0x1.b7d7b667e6d54p-21, 0x1.e9f322cf8dacdp-25, 0x1.b444e5b725f51p-24, -0x1.2de4cddb31122p-27, \
    -0x1.28fe5f94e08f6p-27
// (1 / gamma(1 + x) - 1) / (x (1 - x)) in x - 1/2, for x from 0 to 1, to 53.2 bits
#define GAMMA_SERIES 0x1.06eba8214db69p-1, -0x1.514d3d90584b3p-3, -0x1.ae7f941ca4c8p-5, 0x1.54ea68a3b3cdbp-5, \
    -0x1.9f4a6bcddf24ep-8, -0x1.1ad8e56f64452p-9, 0x1.217981609c418p-10, -0x1.383d43e7e8db3p-13, \
    -0x1.b256be8c83481p-16, 0x1.d1c73b72bdab9p-17, -0x1.1e7166183a75p-19, -0x1.0b912267cfb81p-24, \
    0x1.8355b1c9d80b5p-24, -0x1.20458f79d3acep-26
// x times what Stirling's lgamma(x) lacks, in 1 / x^2, for x from 8, to 55.2 bits
#define STIRLING_SERIES 0x1.55555555550abp-4, -0x1.6c16c13d2ae09p-9, 0x1.a018f8922efffp-11, -0x1.3779d030865acp-11, \
    0x1.91bf3ebd33c77p-11
#endif
