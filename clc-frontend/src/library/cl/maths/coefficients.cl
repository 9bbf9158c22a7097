// Written by tools/coefficients.py. Polynomials start with their constant terms.

#pragma types float
// e^r. Error 2^-23.2.
#define EXP_SERIES 0x1p0f, 0x1.fffff6p-1f, 0x1.fffddp-2f, 0x1.555abcp-3f, 0x1.5736c8p-5f, 0x1.0f7528p-7f
// 2^r. Error 2^-23.0.
#define EXP2_SERIES 0x1p0f, 0x1.62e42ap-1f, 0x1.ebf9c2p-3f, 0x1.c6b614p-5f, 0x1.3cee46p-7f, 0x1.5cbbfp-10f
// 10^r. Error 2^-26.7.
#define EXP10_SERIES 0x1p0f, 0x1.26bb1cp1f, 0x1.535244p1f, 0x1.046fbp1f, 0x1.2be22ep0f, 0x1.15553ep-1f, 0x1.9ced88p-3f
// (e^r - 1 - r) / r^2. Error 2^-25.5.
#define EXPM1_TAIL 0x1.fffffep-2f, 0x1.5554b6p-3f, 0x1.5556c4p-5f, 0x1.1229fap-7f, 0x1.6bcdfp-10f
// (cosh r - 1) / r^2, in r^2. Error 2^-33.2.
#define COSH_TAIL 0x1p-1f, 0x1.5554e6p-5f, 0x1.6d4f24p-10f
// (sinh r - r) / r^3, in r^2. Error 2^-34.3.
#define SINH_TAIL 0x1.555556p-3f, 0x1.110fbep-7f, 0x1.a2e31p-13f
// (2 atanh s - 2 s) / s^3, in s^2. Error 2^-30.2.
#define ATANH_TAIL 0x1.55557ap-1f, 0x1.995edcp-2f, 0x1.31dfb6p-2f
// sin r / r, in r^2. Error 2^-27.8.
#define SIN_SERIES 0x1p0f, -0x1.555544p-3f, 0x1.1106c4p-7f, -0x1.991aeap-13f
// cos r, in r^2. Error 2^-24.5.
#define COS_SERIES 0x1p0f, -0x1.ffffaep-2f, 0x1.553d96p-5f, -0x1.6426p-10f
// (asin s - s) / s^3, in s^2. Error 2^-27.6.
#define ASIN_TAIL 0x1.5555c8p-3f, 0x1.330204p-4f, 0x1.747bb6p-5f, 0x1.8c3e76p-6f, 0x1.595c36p-5f
// (atan t - t) / t^3, in t^2. Error 2^-25.8.
#define ATAN_TAIL -0x1.5554dcp-2f, 0x1.9978ecp-3f, -0x1.230a9cp-3f, 0x1.b4df4p-4f, -0x1.3552c4p-4f, 0x1.61f4e6p-5f, \
    -0x1.0c2182p-6f, 0x1.7ebde6p-9f
// (a + 3) e^(a^2) erfc a, in (a - 3) / (a + 3). Error 2^-20.9.
#define ERFC_FACTOR 0x1.12f22p0f, -0x1.c44c4cp-1f, 0x1.2e3148p-1f, -0x1.3dea86p-2f, 0x1.e9fdb2p-4f, -0x1.b69d22p-6f, \
    -0x1.9d83bep-10f, 0x1.6840e8p-9f, -0x1.4e83ep-13f
// (ln(1 + f) - f) / f^2. Error 2^-20.7.
#define LOG_TAIL -0x1.fffffap-2f, 0x1.555636p-2f, -0x1.00045ap-2f, 0x1.991e8ap-3f, -0x1.532cf8p-3f, 0x1.2cb928p-3f, \
    -0x1.237666p-3f, 0x1.802a0ep-4f
// 2^r from 0 to 1. Error 2^-23.5.
#define NATIVE_EXP2_SERIES 0x1p0f, 0x1.62e4bap-1f, 0x1.ebdb68p-3f, 0x1.c91c36p-5f, 0x1.277b38p-7f, 0x1.e96c7ap-10f
// log2(1 + f) / f. Error 2^-16.7.
#define NATIVE_LOG2_SERIES 0x1.71548ep0f, -0x1.715614p-1f, 0x1.ec236p-2f, -0x1.70c24cp-2f, 0x1.31dc42p-2f, \
    -0x1.0f740cp-2f, 0x1.381848p-3f
// sin(2 pi t) / t, in t^2, absolutely. Error 2^-23.2.
#define NATIVE_SIN_SERIES 0x1.921faap2f, -0x1.4abb32p5f, 0x1.466212p6f, -0x1.324e1cp6f, 0x1.498566p5f, -0x1.87f9ccp3f
// cos(2 pi t), in t^2, absolutely. Error 2^-20.1.
#define NATIVE_COS_SERIES 0x1p0f, -0x1.3bd326p4f, 0x1.03b89ep6f, -0x1.5525dep6f, 0x1.d6d32ep5f, -0x1.529d9p4f
// A high part's product with any exponent is exact.
#define LN2_HIGH 0x1.62e4p-1f
#define LN2_LOW 0x1.7f7d1cp-20f
#define LOG10_2_HIGH 0x1.344p-2f
#define LOG10_2_LOW 0x1.3509f8p-18f
// The parts are all positive, so that reducing -0 leaves -0.
#define HALF_PI_HIGH 0x1.921fb4p0f
#define HALF_PI_MIDDLE 0x1.4442dp-24f
#define HALF_PI_LOW 0x1.846988p-48f
#define ERFC_VANISHES 0x1.44p3f
// erf x / x as a ratio, in x^2. Error 2^-25.7.
#define ERF_NUMERATOR 0x1.20dd74p0f, 0x1.85f4b6p-3f, 0x1.b01e8ep-5f, 0x1.ed9388p-9f, 0x1.2ab8fep-12f, 0x1.1327eap-19f
#define ERF_DENOMINATOR 0x1p0f, 0x1.01105p-1f, 0x1.d364cep-4f, 0x1.ea8418p-7f, 0x1.30c192p-10f, 0x1.3f8922p-15f
#define ERF_SATURATES 0x1.f5c29p1f
#define TWO_OVER_PI_PIECES 0x1.45f306p-1, 0x1.b9391p-26, 0x1.529fc2p-52, 0x1.d5f47cp-78, 0x1.4d377p-102, \
    0x1.b6c52ap-129, 0x1.327886p-153, 0x1.2083fcp-177

#pragma types double
// e^r. Error 2^-55.8.
#define EXP_SERIES 0x1p0, 0x1p0, 0x1.000000000000ap-1, 0x1.555555555550cp-3, 0x1.5555555550636p-5, \
    0x1.11111111230aap-7, 0x1.6c16c1849d23dp-10, 0x1.a01a0154dda07p-13, 0x1.a019988d0cfaep-16, 0x1.71de904c5adcap-19, \
    0x1.28af60b3a8979p-22, 0x1.aeca4e48fc56dp-26
// 2^r. Error 2^-53.2.
#define EXP2_SERIES 0x1p0, 0x1.62e42fefa39efp-1, 0x1.ebfbdff82c59cp-3, 0x1.c6b08d704a102p-5, 0x1.3b2ab6fba1355p-7, \
    0x1.5d87fe78ab64cp-10, 0x1.4309130c325a2p-13, 0x1.ffcbfc05461bp-17, 0x1.62bfc8b2e4b53p-20, 0x1.b525b60447d26p-24, \
    0x1.e624215ef0e21p-28, 0x1.e97abac0547p-32
// 10^r. Error 2^-56.1.
#define EXP10_SERIES 0x1p0, 0x1.26bb1bbb55516p1, 0x1.53524c73cea6fp1, 0x1.0470591de2b7bp1, 0x1.2bd7609fd6674p0, \
    0x1.1429ffd210e4p-1, 0x1.a7ed709c7e917p-3, 0x1.16e4df18cc33cp-4, 0x1.4116663a26386p-6, 0x1.4899641d789e3p-8, \
    0x1.2f6caa8f20621p-10, 0x1.f86c7eaf65c6dp-13
// (e^r - 1 - r) / r^2. Error 2^-58.2.
#define EXPM1_TAIL 0x1p-1, 0x1.5555555555559p-3, 0x1.5555555555558p-5, 0x1.111111110f714p-7, 0x1.6c16c16c1794ep-10, \
    0x1.a01a01afb0d4cp-13, 0x1.a01a01962d63dp-16, 0x1.71ddf86bcacf5p-19, 0x1.27e51fa9eb2afp-22, 0x1.af5f6e825712ep-26, \
    0x1.1ec236c800ab2p-29
// (cosh r - 1) / r^2, in r^2. Error 2^-70.0.
#define COSH_TAIL 0x1p-1, 0x1.5555555555558p-5, 0x1.6c16c16c14ffap-10, 0x1.a01a01ad81043p-16, 0x1.27e4cc090dae5p-22, \
    0x1.1f8bef0e92abfp-29
// (sinh r - r) / r^3, in r^2. Error 2^-61.7.
#define SINH_TAIL 0x1.5555555555559p-3, 0x1.111111110f624p-7, 0x1.a01a01b0250fap-13, 0x1.71ddf79dff77ap-19, \
    0x1.af601cbe7b485p-26
// (2 atanh s - 2 s) / s^3, in s^2. Error 2^-59.5.
#define ATANH_TAIL 0x1.5555555555592p-1, 0x1.999999997ff61p-2, 0x1.24924941db6bdp-2, 0x1.c71c5219f99b6p-3, \
    0x1.74663baa7beccp-3, 0x1.39a20ada3984cp-3, 0x1.2f025a26fe413p-3
// sin r / r, in r^2. Error 2^-57.7.
#define SIN_SERIES 0x1p0, -0x1.5555555555547p-3, 0x1.111111110f573p-7, -0x1.a01a019bada97p-13, 0x1.71de351f26f15p-19, \
    -0x1.ae5e1fb667381p-26, 0x1.5d7e46c59536ep-33
// cos r, in r^2. Error 2^-63.7.
#define COS_SERIES 0x1p0, -0x1p-1, 0x1.5555555555549p-5, -0x1.6c16c16c14bcfp-10, 0x1.a01a019c24ec6p-16, \
    -0x1.27e4f7a4eb966p-22, 0x1.1ee9a7a69bff1p-29, -0x1.8f8b72d41d4bep-37
// (asin s - s) / s^3, in s^2. Error 2^-55.9.
#define ASIN_TAIL 0x1.555555555539p-3, 0x1.333333336e838p-4, 0x1.6db6db4277bb1p-5, 0x1.f1c72c3a06ce1p-6, \
    0x1.6e89f4230de68p-6, 0x1.1c6be38ce0ae1p-6, 0x1.c6fd990e61bb6p-7, 0x1.8ec41860cf77ap-7, 0x1.abc546c030781p-8, \
    0x1.3ffbdd9b70e1ep-6, -0x1.09dee3f468a3cp-6, 0x1.057194d658155p-5
// (atan t - t) / t^3, in t^2. Error 2^-56.5.
#define ATAN_TAIL -0x1.5555555555526p-2, 0x1.99999999955b4p-3, -0x1.249249237f54dp-3, 0x1.c71c717fcf135p-4, \
    -0x1.745d11ae8b2dcp-4, 0x1.3b13669e0d994p-4, -0x1.110e517c33c84p-4, 0x1.e1bbaee7a5368p-5, -0x1.ae5eb6a06ed17p-5, \
    0x1.82dc438fa5068p-5, -0x1.59a959885634ap-5, 0x1.2c3cf555a445cp-5, -0x1.ea34c1f381508p-6, 0x1.68948be2780a4p-6, \
    -0x1.c852785a877ffp-7, 0x1.d8f5548753b52p-8, -0x1.7ba709ea5e015p-9, 0x1.b6342ba4492f8p-11, -0x1.414e7214281dbp-13, \
    0x1.bf87c7f97a137p-17
// (a + 3) e^(a^2) erfc a, in (a - 3) / (a + 3). Error 2^-17.7.
#define ERFC_FACTOR 0x1.12f21ddd9f5e2p0, -0x1.c44c471baa377p-1, 0x1.2e326945de21ap-1, -0x1.3deb21415db9ap-2, \
    0x1.e995f11b23ea7p-4, -0x1.b78993d5eb0c3p-6, -0x1.3dd3e70ad276ep-10, 0x1.8dae38ee05eep-9, -0x1.1f78e8c7289a3p-11, \
    -0x1.22388b647a3bep-12, 0x1.c338aea3c0f01p-14, 0x1.fe72e320ebd58p-16, -0x1.2932900f9dc79p-16, \
    -0x1.4983cf97f466dp-18, -0x1.2e5949c0e0cc2p-18, -0x1.4438cd3472ff5p-16, 0x1.20f01d25828f2p-13, \
    0x1.30523f5c1fbf6p-12, -0x1.642db4362db9dp-11, -0x1.0e58f9dcd211ap-10, 0x1.44030b2c0e96fp-11, \
    0x1.b37d1ae9fb6c6p-11
// (2 atanh s - 2 s - 2/3 s^3) / s^5, in s^2. Error 2^-73.5.
#define ATANH_FAR_TAIL 0x1.9999999999996p-2, 0x1.2492492492f51p-2, 0x1.c71c71c596911p-3, 0x1.745d1829550d9p-3, \
    0x1.3b1364c9da172p-3, 0x1.11206f129d7cfp-3, 0x1.de3d75b0dce44p-4, 0x1.eac58e6680f54p-4
// erf x / x, in x^2. Error 2^-56.0.
#define ERF_SERIES 0x1.20dd750429b6dp0, -0x1.812746b0379a8p-2, 0x1.ce2f21a040632p-4, -0x1.b82ce311f3cb1p-6, \
    0x1.565bccfa43dc9p-8, -0x1.c02db09d56dacp-11, 0x1.f9a2c70ec194fp-14, -0x1.f4cb309953293p-17, \
    0x1.b9898b1e3c81ap-20, -0x1.5c4691dc72b28p-23, 0x1.d8e3363216bfbp-27, -0x1.b11f97bc7ea57p-31
// (1 / gamma(1 + f) - 1) / f. Error 2^-40.2.
#define INVERSE_GAMMA_TAIL 0x1.2788cfc6fb619p-1, -0x1.4fcf4026afa2ep-1, -0x1.5815e8fa2716ep-5, 0x1.5512320b440ebp-3, \
    -0x1.59af103c2f455p-5, -0x1.3b4af284f2086p-7, 0x1.d919c523b525ap-8, -0x1.317112472099ep-10, \
    -0x1.c364f7736f7fbp-13, 0x1.0c89ff13085c9p-13, -0x1.51cfc5a8d92aap-16, -0x1.47bdc333ab5ep-20, \
    0x1.3071b0ed3e4a6p-20, -0x1.f32b35f4543a2p-22, 0x1.4dc7246cead9dp-27, 0x1.4899770305409p-21
// a (ln gamma a - (a - 1/2) ln a + a - ln(2 pi) / 2), in 1 / a^2. Error 2^-57.1.
#define STIRLING_SERIES 0x1.5555555555503p-4, -0x1.6c16c15eae896p-9, 0x1.a018d3ade4323p-11, -0x1.359d115226041p-11
// A high part's product with any exponent is exact.
#define LN2_HIGH 0x1.62e42fefa38p-1
#define LN2_LOW 0x1.ef35793c7673p-45
#define LOG10_2_HIGH 0x1.34413509f78p-2
#define LOG10_2_LOW 0x1.fef311f12b358p-46
// The parts are all positive, so that reducing -0 leaves -0.
#define HALF_PI_HIGH 0x1.921fb54442d18p0
#define HALF_PI_MIDDLE 0x1.1a62633145c06p-54
#define HALF_PI_LOW 0x1.c1cd129024e08p-107
#define ERFC_VANISHES 0x1.b4p4
#define TWO_THIRDS_LOW 0x1.5555555555555p-55
#define STIRLING_FROM 0x1.4p4
#define STIRLING_CONSTANT 0x1.acfe390c97d69p-2
// The first word is before the point.
#define TWO_OVER_PI_WORDS 0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, \
    0xfe5163abdebbc561, 0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, \
    0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, \
    0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, \
    0x56033046fc7b6bab
