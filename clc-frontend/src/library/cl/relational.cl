// The relational functions and the shuffles.

#pragma types float double
#pragma widths all
R isequal(T x, T y);
R isnotequal(T x, T y);
R isgreater(T x, T y);
R isgreaterequal(T x, T y);
R isless(T x, T y);
R islessequal(T x, T y);
R islessgreater(T x, T y);
R isordered(T x, T y);
R isunordered(T x, T y);
R isfinite(T x);
R isinf(T x);
R isnan(T x);
R isnormal(T x);
R signbit(T x);

#pragma types char short int long
int any(T x);
int all(T x);

#pragma types integers half float double
T bitselect(T if_clear, T if_set, T mask);
T select(T if_clear, T if_set, I condition);
T select(T if_clear, T if_set, U condition);

#pragma widths 2 4 8 16
T2 shuffle(T x, U2 mask);
T4 shuffle(T x, U4 mask);
T8 shuffle(T x, U8 mask);
T16 shuffle(T x, U16 mask);
T2 shuffle2(T x, T y, U2 mask);
T4 shuffle2(T x, T y, U4 mask);
T8 shuffle2(T x, T y, U8 mask);
T16 shuffle2(T x, T y, U16 mask);
