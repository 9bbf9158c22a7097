// The atomic functions, and their older spellings from the int32 and int64 extensions.

#pragma types int uint
T atomic_add(volatile SPACE T *p, T value);
T atomic_sub(volatile SPACE T *p, T value);
T atomic_inc(volatile SPACE T *p);
T atomic_dec(volatile SPACE T *p);
T atomic_min(volatile SPACE T *p, T value);
T atomic_max(volatile SPACE T *p, T value);
T atomic_and(volatile SPACE T *p, T value);
T atomic_or(volatile SPACE T *p, T value);
T atomic_xor(volatile SPACE T *p, T value);
T atomic_xchg(volatile SPACE T *p, T value);
T atomic_cmpxchg(volatile SPACE T *p, T expected, T value);

#pragma types int uint long ulong
T atom_add(volatile SPACE T *p, T value);
T atom_sub(volatile SPACE T *p, T value);
T atom_inc(volatile SPACE T *p);
T atom_dec(volatile SPACE T *p);
T atom_min(volatile SPACE T *p, T value);
T atom_max(volatile SPACE T *p, T value);
T atom_and(volatile SPACE T *p, T value);
T atom_or(volatile SPACE T *p, T value);
T atom_xor(volatile SPACE T *p, T value);
T atom_xchg(volatile SPACE T *p, T value);
T atom_cmpxchg(volatile SPACE T *p, T expected, T value);

#pragma types float
T atomic_xchg(volatile SPACE T *p, T value);
