import doctest

import maybeset


def test_the_examples_in_the_reference(repository, run_examples):
    run_examples(repository / "docs" / "python.md")


def test_the_example_in_the_docstring():
    assert doctest.testmod(maybeset) == (0, 4)
