# The kernel under the tool's readers. The tool itself is tested by the Python files here.
maybeset_test_program(cli_tests)
