# The parts of the library that exist for the tool. The Python files here test the tool itself.
maybeset_test_program(cli_tests)
