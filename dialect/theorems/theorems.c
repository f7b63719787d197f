// The table of theorems, and how they run as patterns.
#include "dialect/theorems/theorems.h"

#include "dialect/glue/shims.h"

typedef struct {
  Optimization name;
  OpKind root;
  Theorem *apply;
} Entry;

// Where two apply to one operation, the earlier is tried first.
static const Entry theorems[] = {
    {INVERSE_PAIR, OP_DFT, inverse_transform},
    {INVERSE_PAIR, OP_REVERSE, double_reverse},
    {INVERSE_PAIR, OP_TRANSPOSE, double_transpose},
    {RESAMPLE_PAIR, OP_DOWNSAMPLE, resample_pair},
    {DFT_FUSION, OP_DFT, dft_fusion},
    {PARSEVAL, OP_REDUCE, parseval},
    {LMS_GAIN, OP_MAP, lms_gain},
    {AUTOCORRELATION, OP_CONV, autocorrelation},
    {SYMMETRIC_FIR, OP_CONV, symmetric_fir},
    {SYMMETRIC_DESIGN, OP_MAP, symmetric_design},
    {DFT_SYMMETRY, OP_DFT, dft_symmetry},
    {MAP_FUSION, OP_EACH, map_fusion},
    {MAP_REDUCE, OP_FOLD, map_into_reduce},
    {SPLIT_CANCEL, OP_RESHAPE, double_reshape},
    {SPLIT_CANCEL, OP_DEAL, deal_of_collect},
    {ITERATE_DECOMPOSITION, OP_FOLD, iterate_decomposition},
    {SPLIT_JOIN, OP_EACH, split_join},
    {PARTIAL_REDUCTION, OP_FOLD, partial_reduction},
};

bool fires(Match *match, const char *what) {
  if (match->b.rewriter.ptr)
    remark(match->op, match->name, "%s", what);
  return match->b.rewriter.ptr;
}

bool misses(Match *match, const char *why) {
  if (!match->b.rewriter.ptr)
    remark_missed(match->op, match->name, "%s", why);
  return false;
}

bool replace_all_with(Match *match, Values values) {
  MlirValue *typed = NULL;
  for (intptr_t i = 0; i < values.count; i++)
    arrput(typed, ir_retype(&match->b, values.at[i], type_of(result(match->op, i))));
  mlirRewriterBaseReplaceOpWithValues(match->b.rewriter, match->op, arrlen(typed), typed);
  arrfree(typed);
  return true;
}

bool replace_with(Match *match, MlirValue value) {
  return replace_all_with(match, VALUES(value));
}

static bool try_theorem(const Entry *entry, MlirOperation op, MlirRewriterBase rewriter) {
  Match match = {op, entry->name, settings_of(op), builder_before(op)};
  match.b.rewriter = rewriter;
  return is_enabled(&match.settings, entry->name) && entry->apply(&match);
}

static MlirLogicalResult match_and_rewrite(MlirRewritePattern pattern, MlirOperation op,
                                           MlirPatternRewriter rewriter, void *entry) {
  (void)pattern;
  return try_theorem(entry, op, mlirPatternRewriterAsBase(rewriter)) ? mlirLogicalResultSuccess()
                                                                     : mlirLogicalResultFailure();
}

void dsp_add_theorems(MlirRewritePatternSet patterns, MlirContext context) {
  for (int i = 0; i < COUNT_OF(theorems); i++) {
    unsigned benefit = (unsigned)(COUNT_OF(theorems) - i);
    mlirRewritePatternSetAdd(
        patterns, mlirOpRewritePatternCreate(
                      string_ref(op_kind_name(theorems[i].root)), benefit, context,
                      (MlirRewritePatternCallbacks){.matchAndRewrite = match_and_rewrite},
                      (void *)&theorems[i], 0, NULL));
  }
}

void explain_near_misses(MlirOperation root) {
  MlirOperation *ops = ops_within(root);
  for (ptrdiff_t i = 0; i < arrlen(ops); i++) {
    OpKind kind = op_kind(ops[i]);
    for (int k = 0; k < COUNT_OF(theorems); k++)
      if (theorems[k].root == kind)
        try_theorem(&theorems[k], ops[i], (MlirRewriterBase){0});
  }
  arrfree(ops);
}
