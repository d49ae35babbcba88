import pickle

import maybeset
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

INTEGERS = st.integers(-(2**63), 2**64 - 1) | st.integers(-5, 5)
TEXTS = st.text(st.characters(codec="utf-8"), max_size=20) | st.binary(max_size=20)
RATE = 1e-12  # So low that the filter must answer exactly as the set does.


def identity(key):
    return key.encode() if isinstance(key, str) else key


def machine_for(keys, capacity):
    batches = st.lists(keys, max_size=30)

    class FilterAndSet(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.filter = maybeset.BloomFilter(capacity, RATE)
            self.set = set()

        def is_new(self, key):
            was_absent = identity(key) not in self.set
            self.set.add(identity(key))
            return was_absent

        @rule(key=keys)
        def add(self, key):
            self.filter.add(key)
            self.set.add(identity(key))

        @rule(key=keys)
        def try_add(self, key):
            assert self.filter.try_add(key) is self.is_new(key)

        @rule(batch=batches, container=st.sampled_from([list, tuple, iter, set]))
        def update(self, batch, container):
            self.filter.update(container(batch))
            self.set.update(map(identity, batch))

        @rule(batch=batches)
        def try_add_many(self, batch):
            assert self.filter.try_add_many(batch).tolist() == [self.is_new(key) for key in batch]

        @rule(batch=batches)
        def ask(self, batch):
            expected = [identity(key) in self.set for key in batch]
            assert self.filter.contains_many(batch).tolist() == expected
            assert [key in self.filter for key in batch] == expected

        @precondition(lambda self: len(self.set) + 30 < capacity)
        @rule(batch=batches, unite=st.booleans())
        def combine(self, batch, unite):
            other = maybeset.BloomFilter(capacity, RATE)
            other.update(batch)
            self.filter = self.filter | other if unite else self.filter & other
            theirs = set(map(identity, batch))
            self.set = self.set | theirs if unite else self.set & theirs

        @rule(how=st.sampled_from(["copy", "pickle", "bytes"]))
        def replace_by_its_copy(self, how):
            twin = {
                "copy": self.filter.copy,
                "pickle": lambda: pickle.loads(pickle.dumps(self.filter)),
                "bytes": lambda: maybeset.from_bytes(self.filter.to_bytes()),
            }[how]()
            assert twin == self.filter
            self.filter = twin

        @rule()
        def clear(self):
            self.filter.clear()
            self.set.clear()

        @invariant()
        def finds_every_key(self):
            assert self.filter.contains_many(self.set).all()

    return FilterAndSet


@pytest.mark.parametrize("keys", [INTEGERS, TEXTS], ids=["integers", "text"])
@pytest.mark.parametrize("capacity", [1, 2000])
def test_any_run_of_calls_answers_as_a_set_does(keys, capacity):
    quick = settings(max_examples=25, stateful_step_count=25)
    run_state_machine_as_test(machine_for(keys, capacity), settings=quick)
