# Tests take longer to optimise than to run, and the kernels are too slow to leave unoptimised.
cmake_language(DEFER CALL target_compile_options maybeset PRIVATE -O1)
