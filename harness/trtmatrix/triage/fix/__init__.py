"""`trtmatrix fix`: rewrites a model until a target takes it, and proves that it computes the same."""
