// Wasm is a stack machine: Get pushes a register, Set pops into one, and an operation
// takes its operands from the stack. An engine maps R, F and V registers to real ones.

#define SUM(to, x, y) Get x; Get y; I64Add; Set to
#define INCREASE(r, n) Get r; I64Const $(n); I64Add; Set r
#define TO_BYTES(r) Get r; I64Const $2; I64Shl; Set r

#define CONSTANT(v, x) F32Const $(x); F32x4Splat; Set v
// ARGUMENT sets every lane of v to a float argument.
#define ARGUMENT(v, name) Get SP; F32Load name; F32x4Splat; Set v
#define LOAD(v, p, at) V128Load at(p); Set v
// A store takes an ADDRESS and then a value. The assembler reads its offset from the second operand.
#define ADDRESS(p) Get p; I32WrapI64
#define STORE_AT(at) V128Store $0, $at
#define STORE(v, p, at) ADDRESS(p); Get v; STORE_AT(at)
// LOAD_SPLAT sets every lane of v to one float. The assembler leaves out this instruction's
// alignment and offset, so they follow as two of Unreachable, whose encoding is a zero byte.
#define LOAD_SPLAT(v, p, at) ADDRESS(p); I32Const $at; I32Add; V128Load32Splat; Unreachable; Unreachable; Set v
// MULADD adds x times the top of the stack to sum.
#define MULADD(sum, x) Get x; F32x4Mul; Get sum; F32x4Add; Set sum

// WHILE(r, n) ... REPEAT loops while r is at least n.
#define WHILE(r, n) Block; Loop; Get r; I64Const $n; I64LtS; BrIf $1
#define REPEAT Br $0; End; End
