// The steps of a product, as macros, since a matrix cannot be passed to a function by pointer.
#macro declare_sums(width, TILE)
#for n in range((width + TILE - 1) // TILE)
    var sum{{ n }} = Sums();
#endfor
#endmacro

#macro multiply(width, TILE)
        workgroupBarrier();
        for (var k = 0u; k < THREADS; k += TILE) {
            let left = coopLoad<Left>(&masks[k * MASK_ROW], MASK_ROW);
#for n in range((width + TILE - 1) // TILE)
            sum{{ n }} = coopMultiplyAdd(left,
                coopLoadT<Right>(&operands[k * OPERAND_ROW + {{ n * TILE // 4 }}u], OPERAND_ROW), sum{{ n }});
#endfor
        }
        workgroupBarrier();
#endmacro

#macro store_sums(width, TILE)
#for n in range((width + TILE - 1) // TILE)
    let product{{ n }} = sum{{ n }};
    coopStoreT(product{{ n }}, &sums[{{ n * TILE // 4 }}], SUM_ROW);
#endfor
    workgroupBarrier();
#endmacro
