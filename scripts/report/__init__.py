"""Reads run_bench's result files and presents them."""
