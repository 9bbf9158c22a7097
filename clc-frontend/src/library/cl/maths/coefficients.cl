// Written by tools/coefficients.py. Polynomials start with their constant terms.

#pragma types float
// e^r. Error 2^-23.4.
#define EXP_SERIES 0x1p0f, 0x1.fffff6p-1f, 0x1.fffdc4p-2f, 0x1.555a76p-3f, 0x1.573af8p-5f, 0x1.0fa5b6p-7f
// 2^r. Error 2^-23.4.
#define EXP2_SERIES 0x1p0f, 0x1.62e42ap-1f, 0x1.ebf9c2p-3f, 0x1.c6b6d8p-5f, 0x1.3ce8bap-7f, 0x1.5bdb24p-10f
// 10^r. Error 2^-28.5.
#define EXP10_SERIES 0x1p0f, 0x1.26bb1cp1f, 0x1.53524ap1f, 0x1.046f9cp1f, 0x1.2bdap0f, 0x1.156a46p-1f, 0x1.a63afep-3f
// (e^r - 1 - r) / r^2. Error 2^-26.1.
#define EXPM1_TAIL 0x1.fffffep-2f, 0x1.5554b4p-3f, 0x1.5556f2p-5f, 0x1.122562p-7f, 0x1.6b9ce2p-10f
// (cosh r - 1) / r^2, in r^2. Error 2^-33.2.
#define COSH_TAIL 0x1p-1f, 0x1.5554e6p-5f, 0x1.6d4f24p-10f
// (sinh r - r) / r^3, in r^2. Error 2^-26.2.
#define SINH_TAIL 0x1.5554bp-3f, 0x1.1227bcp-7f
// (2 atanh s - 2 s) / s^3, in s^2. Error 2^-30.2.
#define ATANH_TAIL 0x1.55557ap-1f, 0x1.995edcp-2f, 0x1.31dfb6p-2f
// sin r / r, in r^2. Error 2^-27.8.
#define SIN_SERIES 0x1p0f, -0x1.555544p-3f, 0x1.1106c4p-7f, -0x1.991aeap-13f
// cos r, in r^2. Error 2^-24.5.
#define COS_SERIES 0x1p0f, -0x1.ffffaep-2f, 0x1.553d96p-5f, -0x1.6426p-10f
// sin(pi r) / r, in r^2. Error 2^-25.1.
#define SINPI_SERIES 0x1.921fb6p1f, -0x1.4abbfp2f, 0x1.466f3ep1f, -0x1.32e974p-1f, 0x1.4701ep-4f
// tan(pi r) / r - 2 HALF_PI_HIGH, in r^2. Error 2^-29.4.
#define TANPI_REST 0x1.4442d2p-23f, 0x1.4abbdap3f, 0x1.466748p5f, 0x1.469588p7f, 0x1.3cd524p9f, 0x1.90bcd8p11f, \
    0x1.6b646p5f, 0x1.edd03cp16f
// (asin s - s) / s^3, in s^2. Error 2^-27.6.
#define ASIN_TAIL 0x1.5555c8p-3f, 0x1.330204p-4f, 0x1.747bb6p-5f, 0x1.8c3e9p-6f, 0x1.595c08p-5f
// (atan t - t) / t^3, in t^2. Error 2^-25.8.
#define ATAN_TAIL -0x1.5554dcp-2f, 0x1.9978ecp-3f, -0x1.230a96p-3f, 0x1.b4dee6p-4f, -0x1.3551cep-4f, 0x1.61f28p-5f, \
    -0x1.0c1ec8p-6f, 0x1.7eb976p-9f
// (a + 3) e^(a^2) erfc a, in (a - 3) / (a + 3). Error 2^-23.0.
#define ERFC_FACTOR 0x1.12f22p0f, -0x1.c44c4cp-1f, 0x1.2e3148p-1f, -0x1.3de982p-2f, 0x1.e9f8e8p-4f, -0x1.b8246ap-6f, \
    -0x1.a27b4ap-10f, 0x1.8a7ff4p-9f, 0x1.37155ep-15f
// (ln(1 + f) - f) / f^2. Error 2^-25.0.
#define LOG_TAIL -0x1.fffffap-2f, 0x1.5556fp-2f, -0x1.0004a8p-2f, 0x1.98d3a2p-3f, -0x1.535c2p-3f, 0x1.317c6ep-3f, \
    -0x1.25062p-3f, 0x1.65f448p-4f
// 2^r from 0 to 1. Error 2^-23.5.
#define NATIVE_EXP2_SERIES 0x1p0f, 0x1.62e4bap-1f, 0x1.ebdb68p-3f, 0x1.c91c36p-5f, 0x1.277b42p-7f, 0x1.e96c2ap-10f
// log2(1 + f) / f. Error 2^-19.8.
#define NATIVE_LOG2_SERIES 0x1.71548ep0f, -0x1.715692p-1f, 0x1.ec294p-2f, -0x1.6ffeb8p-2f, 0x1.2ecdd6p-2f, \
    -0x1.13cbfap-2f, 0x1.5f774p-3f
// sin(2 pi t) / t, in t^2, absolutely. Error 2^-23.2.
#define NATIVE_SIN_SERIES 0x1.921faap2f, -0x1.4abb32p5f, 0x1.466212p6f, -0x1.324e1cp6f, 0x1.4985f4p5f, -0x1.8802fep3f
// cos(2 pi t), in t^2, absolutely. Error 2^-20.1.
#define NATIVE_COS_SERIES 0x1p0f, -0x1.3bd326p4f, 0x1.03b89ep6f, -0x1.5525dep6f, 0x1.d6d332p5f, -0x1.529db6p4f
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
// e^r. Error 2^-57.9.
#define EXP_SERIES 0x1p0, 0x1p0, 0x1.000000000000ap-1, 0x1.5555555555508p-3, 0x1.555555555075p-5, 0x1.11111111254p-7, \
    0x1.6c16c18452a1cp-10, 0x1.a01a01347e739p-13, 0x1.a01999b97193ap-16, 0x1.71df1356abb9dp-19, 0x1.28adb56b7e4d4p-22, \
    0x1.ad9702601fad1p-26
// 2^r. Error 2^-57.8.
#define EXP2_SERIES 0x1p0, 0x1.62e42fefa39efp-1, 0x1.ebfbdff82c59cp-3, 0x1.c6b08d704a0d4p-5, 0x1.3b2ab6fba11fdp-7, \
    0x1.5d87fe78b3b9cp-10, 0x1.4309130bff0b1p-13, 0x1.ffcbfbf8c45e4p-17, 0x1.62bfcde426effp-20, 0x1.b5260dade285bp-24, \
    0x1.e611962f01874p-28, 0x1.e80ec387a33dep-32
// 10^r. Error 2^-57.7.
#define EXP10_SERIES 0x1p0, 0x1.26bb1bbb55516p1, 0x1.53524c73cea6fp1, 0x1.0470591de2b7bp1, 0x1.2bd7609fd6647p0, \
    0x1.1429ffd210f19p-1, 0x1.a7ed709ca57fep-3, 0x1.16e4df1a57decp-4, 0x1.41166635be3ep-6, 0x1.4899620bc50cep-8, \
    0x1.2f6c2abc11becp-10, 0x1.f85e774c5743fp-13
// (e^r - 1 - r) / r^2. Error 2^-61.6.
#define EXPM1_TAIL 0x1p-1, 0x1.5555555555559p-3, 0x1.5555555555558p-5, 0x1.111111110f713p-7, 0x1.6c16c16c17472p-10, \
    0x1.a01a01af9e457p-13, 0x1.a01a0199e1a78p-16, 0x1.71ddf924066bp-19, 0x1.27e50254973bap-22, 0x1.af5d437712383p-26, \
    0x1.1f2aa63d9ac6bp-29
// (cosh r - 1) / r^2, in r^2. Error 2^-58.0.
#define COSH_TAIL 0x1.000000000000cp-1, 0x1.555555554fd68p-5, 0x1.6c16c1863dacap-10, 0x1.a019950155d1cp-16, \
    0x1.28b1bc080dfeap-22
// (sinh r - r) / r^3, in r^2. Error 2^-61.7.
#define SINH_TAIL 0x1.5555555555559p-3, 0x1.111111110f624p-7, 0x1.a01a01b0250efp-13, 0x1.71ddf79e06b7ap-19, \
    0x1.af601cb0721p-26
// (2 atanh s - 2 s) / s^3, in s^2. Error 2^-59.5.
#define ATANH_TAIL 0x1.5555555555592p-1, 0x1.999999997ff61p-2, 0x1.24924941db6bdp-2, 0x1.c71c5219fbe52p-3, \
    0x1.74663ba92be61p-3, 0x1.39a20b229574ap-3, 0x1.2f02550786abbp-3
// sin r / r, in r^2. Error 2^-57.7.
#define SIN_SERIES 0x1p0, -0x1.5555555555547p-3, 0x1.111111110f573p-7, -0x1.a01a019bada95p-13, 0x1.71de351f26b92p-19, \
    -0x1.ae5e1fb6237c6p-26, 0x1.5d7e46a9f08acp-33
// cos r, in r^2. Error 2^-63.7.
#define COS_SERIES 0x1p0, -0x1p-1, 0x1.5555555555549p-5, -0x1.6c16c16c14bcfp-10, 0x1.a01a019c24ec6p-16, \
    -0x1.27e4f7a4ebd3p-22, 0x1.1ee9a7a720deap-29, -0x1.8f8b735ca7d8ap-37
// sin(pi r) / r, in r^2. Error 2^-54.5.
#define SINPI_SERIES 0x1.921fb54442d18p1, -0x1.4abbce625be0fp2, 0x1.466bc67757ff5p1, -0x1.32d2cce4ddbfdp-1, \
    0x1.507833e7466dcp-4, -0x1.e306fb738901p-8, 0x1.e8db7448dc43ep-12, -0x1.6bda08e7546c1p-16, 0x1.2abac27f29762p-21
// tan(pi r) / r - 2 HALF_PI_HIGH, in r^2. Error 2^-56.0.
#define TANPI_REST 0x1.1a62633145c07p-53, 0x1.4abbce625bde7p3, 0x1.466bc677640f7p5, 0x1.45fff9affb9a3p7, \
    0x1.45f47403fa929p9, 0x1.45f3052292aeap11, 0x1.45f6ff2c6d6e8p13, 0x1.45b25170cd5ap15, 0x1.48d93c6043dap17, \
    0x1.2e4f1acc004b4p19, 0x1.cf1c6214c7875p21, -0x1.d04262cda3e22p22, 0x1.d113734d36322p27, -0x1.200268b5825aep30, \
    0x1.47bae6e9a20dcp32
// (asin s - s) / s^3, in s^2. Error 2^-55.9.
#define ASIN_TAIL 0x1.555555555539p-3, 0x1.333333336e838p-4, 0x1.6db6db4277bb1p-5, 0x1.f1c72c3a06a95p-6, \
    0x1.6e89f4231bd1ep-6, 0x1.1c6be38acaebcp-6, 0x1.c6fd99624a1b6p-7, 0x1.8ec4147da440dp-7, 0x1.abc57e86262d1p-8, \
    0x1.3ffba291cb10ep-6, -0x1.09de5cc6d16ebp-6, 0x1.0571547d4c53ap-5
// (atan t - t) / t^3, in t^2. Error 2^-57.6.
#define ATAN_TAIL -0x1.5555555555526p-2, 0x1.99999999955b4p-3, -0x1.249249237f591p-3, 0x1.c71c717fcff6fp-4, \
    -0x1.745d11ae7fb22p-4, 0x1.3b13669ab2018p-4, -0x1.110e512b4163cp-4, 0x1.e1bba69b45de2p-5, -0x1.ae5e737b338c1p-5, \
    0x1.82dad9b5ea624p-5, -0x1.59a4039b268e6p-5, 0x1.2c2e63a7371edp-5, -0x1.e9fa1c747d843p-6, 0x1.683cd38e88f99p-6, \
    -0x1.c78fd1b4821f1p-7, 0x1.d7b91ab10a78cp-8, -0x1.7a397b12d6127p-9, 0x1.b3fa87300c986p-11, -0x1.3f35ff186ed36p-13, \
    0x1.bbed06fb443dcp-17
// (a + 3) e^(a^2) erfc a, in (a - 3) / (a + 3). Error 2^-53.4.
#define ERFC_FACTOR 0x1.12f21ddd9f5e2p0, -0x1.c44c471baa377p-1, 0x1.2e326945de21ap-1, -0x1.3deb21415dd99p-2, \
    0x1.e995f11b225bp-4, -0x1.b78993d655f5ap-6, -0x1.3dd3e73f7121fp-10, 0x1.8dae39e700a3ep-9, -0x1.1f78dde20531ep-11, \
    -0x1.2238e9bc04c22p-12, 0x1.c324a126ab9a6p-14, 0x1.fdf871f881111p-16, -0x1.2512e3bd916d1p-16, \
    -0x1.3e5c19deae508p-18, 0x1.729dd66683181p-19, 0x1.09182443d03abp-20, -0x1.b115dd1a92855p-22, \
    -0x1.d4eab240c7a15p-23, 0x1.799eba9f1c1dfp-25, 0x1.4b2588bb0da09p-25, -0x1.da7dd1b4da21p-30, \
    -0x1.cbdcfac74b2eep-29
// (2 atanh s - 2 s - 2/3 s^3) / s^5, in s^2. Error 2^-73.5.
#define ATANH_FAR_TAIL 0x1.9999999999996p-2, 0x1.2492492492f51p-2, 0x1.c71c71c5968f7p-3, 0x1.745d18295686ap-3, \
    0x1.3b1364c955dd1p-3, 0x1.11206f2941547p-3, 0x1.de3d71e14eebap-4, 0x1.eac5aed387f0cp-4
// erf x / x, in x^2. Error 2^-56.0.
#define ERF_SERIES 0x1.20dd750429b6dp0, -0x1.812746b0379a8p-2, 0x1.ce2f21a040632p-4, -0x1.b82ce311f3cb1p-6, \
    0x1.565bccfa43dc5p-8, -0x1.c02db09d56adp-11, 0x1.f9a2c70eb691bp-14, -0x1.f4cb30980d6c7p-17, 0x1.b9898b09dc474p-20, \
    -0x1.5c4691283f0efp-23, 0x1.d8e32fc18038fp-27, -0x1.b11f8009d9bb2p-31
// (1 / gamma(1 + f) - 1) / f. Error 2^-56.7.
#define INVERSE_GAMMA_TAIL 0x1.2788cfc6fb619p-1, -0x1.4fcf4026afa2ep-1, -0x1.5815e8fa2716ep-5, 0x1.5512320b4405cp-3, \
    -0x1.59af103c2f2bcp-5, -0x1.3b4af284a422bp-7, 0x1.d919c52410027p-8, -0x1.317112b8517b4p-10, \
    -0x1.c364f85eb92f4p-13, 0x1.0c8a716a6f146p-13, -0x1.51cfcc49ac933p-16, -0x1.4f984e9f12e99p-20, \
    0x1.306c68ca93382p-20, -0x1.bb79cc923fec6p-23, 0x1.270cd0dd8c354p-28, 0x1.9eb06421782a4p-28
// ln gamma(2 + f) / f. Error 2^-56.2.
#define LOG_GAMMA_NEAR_TWO 0x1.b0ee6072093cep-2, 0x1.4a34cc4a60fa6p-2, -0x1.13e001a55757cp-4, 0x1.51322ac7d7c0fp-6, \
    -0x1.e404fc21cad7ep-8, 0x1.7add6eaf3e1dap-9, -0x1.38ac5c03d7fecp-10, 0x1.0b36aec1d6a48p-11, \
    -0x1.d3fd6743286b4p-13, 0x1.a128134205f5ap-14, -0x1.78d96581222cbp-15, 0x1.57ffed755088ap-16, \
    -0x1.3d45127044233p-17, 0x1.26be3290638ecp-18, -0x1.0947f55c43e16p-19, 0x1.e4a322c4953dcp-21, \
    -0x1.36d76b76c776ap-21, 0x1.3d545cc332ac3p-22
// a (ln gamma a - (a - 1/2) ln a + a - ln(2 pi) / 2), in 1 / a^2. Error 2^-57.1.
#define STIRLING_SERIES 0x1.5555555555503p-4, -0x1.6c16c15eae896p-9, 0x1.a018d3e5b1104p-11, -0x1.359d6a7cea753p-11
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
