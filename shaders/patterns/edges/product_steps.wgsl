// The steps of a product, as macros, since a matrix cannot be passed to a function by pointer.
#macro declare_sums(width, TILE)
#for n in range((width + TILE - 1) // TILE)
    var sum{{ n }} = Sums();
#endfor
#endmacro

#macro multiply(width, TILE)
        workgroupBarrier();
        for (var k = 0u; k < THREADS; k += TILE) {
            let left = transposed_left_in_masks(k * MASK_ROW, MASK_ROW);
#for n in range((width + TILE - 1) // TILE)
            sum{{ n }} = multiply_add(left,
                right_in_operands(k * OPERAND_ROW + {{ n * TILE // 4 }}u, OPERAND_ROW), sum{{ n }});
#endfor
        }
        workgroupBarrier();
#endmacro

#macro store_sums(width, TILE)
#for n in range((width + TILE - 1) // TILE)
    store_in_sums({{ n * TILE // 4 }}u, SUM_ROW, sum{{ n }});
#endfor
    workgroupBarrier();
#endmacro
