// From a kcc_reduction to the kernels' operation.
#include "stdlib/host/operation.h"

kcc_status operation_choose(const Call *call, kcc_reduction reduction, const kcc_tensor *out,
                            const kcc_tensor *in, Operation *operation) {
    static const Operation operations[] = {[KCC_SUM] = OPERATION_SUM,
                                           [KCC_PRODUCT] = OPERATION_PRODUCT,
                                           [KCC_MIN] = OPERATION_MINIMUM,
                                           [KCC_MAX] = OPERATION_MAXIMUM};
    if ((unsigned)reduction >= COUNT_OF(operations))
        return call_refuse(call, "%d is no reduction", reduction);
    *operation = operations[reduction];
    if (!in) return KCC_OK;
    KCC_TRY(operand_check(call, OPERAND(in)));
    kcc_type from = kcc_tensor_type(in), to = kcc_tensor_type(out);
    if (reduction == KCC_MIN || reduction == KCC_MAX) return operand_check_type(call, OPERAND(out), from);
    if (kcc_type_is_float(to) || (!kcc_type_is_float(from) && kcc_type_size(to) >= kcc_type_size(from)))
        return KCC_OK;
    return call_refuse(call, "out holds %s, which cannot take the %s of in", kcc_type_name(to),
                       kcc_type_name(from));
}
