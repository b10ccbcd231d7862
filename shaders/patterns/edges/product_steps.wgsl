// The steps of a product, as macros, since a matrix cannot be passed to a function by pointer.
#macro declare_sums(width, TILE, STACK)
#for tile in range(STACK)
#for n in range((width + TILE - 1) // TILE)
    var sum{{ tile }}_{{ n }} = Sums();
#endfor
#endfor
#endmacro

#macro multiply(width, TILE, STACK)
        workgroupBarrier();
        for (var k = 0u; k < THREADS; k += TILE) {
#for tile in range(STACK)
            let left{{ tile }} = transposed_left_in_masks(k * MASK_ROW + {{ tile * TILE // 4 }}u, MASK_ROW);
#endfor
#for n in range((width + TILE - 1) // TILE)
            let right{{ n }} = right_in_operands(k * OPERAND_ROW + {{ n * TILE // 4 }}u, OPERAND_ROW);
#for tile in range(STACK)
            sum{{ tile }}_{{ n }} = multiply_add(left{{ tile }}, right{{ n }}, sum{{ tile }}_{{ n }});
#endfor
#endfor
        }
        workgroupBarrier();
#endmacro

#macro store_sums(width, TILE, tile)
#for n in range((width + TILE - 1) // TILE)
    store_in_sums({{ n * TILE // 4 }}u, SUM_ROW, sum{{ tile }}_{{ n }});
#endfor
    workgroupBarrier();
#endmacro
