import json

import pytest
from tool import filter_of, output, refusal, write


def test_json_escapes_are_decoded():
    keys = ["a/b", "café", '🍐 "x" \\', "-7", str(2**64 - 1), "true"]
    values = [*keys[:3], -7, 2**64 - 1, True, None, ""]
    text = "\n \n".join(json.dumps({"x": {"id": 0}, "é": value}) for value in values)
    assert filter_of(text.replace("/", "\\/"), "--json-field", "é") == filter_of("\n".join(keys))
    assert filter_of(text, "--json-field", "/x/id") == filter_of("0\n")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"id": "a"', "not valid JSON"),
        ('{"id": "a"} {"id": "b"}', "not valid JSON"),
        ('{"id":\n"a"}', "not valid JSON"),
        ('{"id": tru}', "not valid JSON"),
        ('{"id": "a", "x": {"y": 1}', "not valid JSON"),
        ('{"id": "\\ud83d"}', "not valid JSON"),
        ("id,name", "not valid JSON"),
        ('{"id": "a", "\\u0069d": "b"}', "'id' stands twice"),
        ('{"id": NaN}', "float"),
        ('{"name": "a"}', "there is no field 'id'; the fields are 'name'"),
        ('[{"id": "a"}]', "not an object"),
        ('{"id": 1.5}', "float"),
        ('{"id": ["a"]}', "an object or an array"),
    ],
)
def test_bad_json_is_refused_with_its_line(line, cause):
    for after in ["", '{"id": 2}\n' * 100]:
        message = refusal(
            "dedup", "--json-field", "id", stdin=f'{{"id": 1}}\n{line}\n{after}'.encode()
        )
        assert "standard input: line 2: " in message
        assert cause in message


def test_lenient_passes_json_that_lacks_the_field():
    text = b'{"id": 1}\n{}\n{}\n'
    assert output("dedup", "--json-field", "id", "--lenient", stdin=text + b'{"id":"1"}') == text


@pytest.mark.parametrize(
    "other",
    [
        b"NaN",
        b"-Infinity",
        b"1e999",
        b'"\\ud83d"',
        b"1" * 25,
        b'"caf\xe9"',
        b"[" * 2000 + b"]" * 2000,
        b'{"k": 1, "k": 2}',
        b'1, "x": 2',
        b'1, "\\udc00": 2',
    ],
    ids=lambda value: str(value[:20]),
)
def test_only_the_key_has_to_parse(other):
    text = b'{"x": %s, "k": "a"}\n{"k": "b", "x": %s}\n' % (other, other)
    assert filter_of(text, "--json-field", "k") == filter_of("a\nb\n")


def test_an_integer_of_any_length_is_its_digits():
    text = f'{{"k": {10**30} }}\n{{"k": -0}}\n'
    assert filter_of(text, "--json-field", "k") == filter_of(f"{10**30}\n0\n")


def test_a_whole_float_is_an_integer_key():
    integers = ["--key-type", "integer"]
    assert filter_of('{"k": 1.0}\n{"k": null}', "--json-field", "k", *integers) == filter_of(
        "1", *integers
    )
    for bad in ["1.5", "1e+16", "NaN", str(2**64)]:
        text = write("t", f'{{"k": {bad}}}')
        assert "not an integer" in refusal("build", "-o", "f", "--json-field", "k", *integers, text)


def test_a_pointer_names_any_field_and_item():
    text = '{"a/b": [0, {"~": "x"}], "": 1}\r{"a/b": {"1": {"~": "y"}}}\r\n'
    assert filter_of(text, "--json-field", "/a~1b/1/~0") == filter_of("x\ny\n")


@pytest.mark.parametrize(
    ("line", "field", "cause"),
    [
        (b"{}", "/a/~2", "no JSON Pointer"),
        (b"{}", "/a~", "no JSON Pointer"),
        (b'{"a": {"b": 1}, "a": {}}', "/a/b", "stands twice"),
        (b'{"a": "caf\xe9"}', "a", "--encoding"),
        (b'{"caf\xe9": 1}', "café", "--encoding"),
        (b"a,b", "a", "not valid JSON"),
    ],
)
def test_lenient_hides_no_fault_of_the_key(line, field, cause):
    assert cause in refusal("dedup", "--json-field", field, "--lenient", stdin=line)


def test_a_record_that_ends_with_nul_may_have_newlines_around_its_key():
    text = "\0".join(json.dumps({"k": key}, indent=1) for key in ["a", 7, None])
    assert filter_of(text, "-z", "--json-field", "k") == filter_of("a\n7\n")
