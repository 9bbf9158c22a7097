// Much of the language in few tokens, each set apart by spaces, for the test that mutates it.
typedef struct S { char c ; float2 v ; int a [ 3 ] ; union { uint u ; short h [ 2 ] ; } ; global int * g ; } S ;
enum E { A = 1 << 2 , B } ; struct F { int n ; short rest [ ] ; } ;
constant int T [ ] = { 1 , [ B ] = sizeof ( S ) , [ 1 ... 2 ] = 'a' } ;
constant char * constant N [ 2 ] = { "x" , 0 } ; constant struct F L = { 1 , { 2 } } ;
constant float4 V = ( float4 ) ( 1 , ( float2 ) ( 2 ) , 3.0f ) . wzyx ;
const sampler_t M = 0x12 ;
static S f ( S s , bool b ) { s . c += b ; return b ? s : ( S ) { . u = 1 } ; }
__attribute__ ( ( overloadable ) ) void h ( int * p ) { * p = p [ 0 ] -- ; }
__attribute__ ( ( overloadable ) ) void h ( double d ) { return ( void ) d ; }
kernel void k ( global int * o , S s , local float3 * l , read_only image2d_t m , global half * q , long n ) {
    int i = get_global_id ( 0 ) , t [ 2 ] [ 2 ] = { 1 , 2 , { i } } , * p = & t [ 1 ] [ i ] ;
    local uchar w [ A ] ; const int z = 2 ; char x [ z ] = "a" ; event_t e = 0 ;
    float4 v = read_imagef ( m , M , ( int2 ) ( i , 1 ) ) * V + 1 ; int4 c = v > v . yxwz && ! v ;
    v . hi = l [ i ] . xy ; l -> odd ++ ; v [ i ] -= c . x ; v = c ? v : 0 ; c <<= i ;
    s = f ( f ( s , o ) , p != 0 || n ) ; h ( p ) ; h ( v . x ) ;
    for ( uint j = 0 ; j < n ; j ++ ) { if ( j % 2 ) continue ; else if ( ~ j ) break ; o [ j ] /= T [ j ] ; }
    switch ( n ) { case A : do { w [ i ] = N [ 0 ] [ i ] ; case 9 : i -- ; } while ( i ) ; default : goto end ; }
    * o = ( { int y = p - * t ; y ? : as_int ( v . x ) ; } ) , s . g = ( global int * ) n ;
    e = async_work_group_copy ( w , ( global uchar * ) o , 4 , e ) ; barrier ( 1 ) ;
    __builtin_memcpy ( x , & n , i ) ; vstore_half ( - v . w , 0 , q ) ;
    end : printf ( "%d" , ( __typeof__ ( i ) ) s . h [ 1 ] ^ vec_step ( c ) , c , L . rest [ 0 ] ) ;
}
