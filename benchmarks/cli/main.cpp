#include "benchmarks/api/run_cli.h"

int main(int argc, char** argv) { return memberbench::run_cli(argc, argv); }
