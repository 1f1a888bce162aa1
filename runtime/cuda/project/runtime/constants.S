/* The program's constants, as they lie at the start of the arena. */
    .section .rodata
    .globl waferc_constants
    .hidden waferc_constants
    .balign 16
waferc_constants:
    .incbin "constants.bin"
    .section .note.GNU-stack, "", %progbits
