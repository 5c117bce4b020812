"""The measures, verifiers and checks: pure functions that know no files, studies or Qt.

Start at `profile`, which takes a writer's signatures to their animal. On the way, `usable` leaves
out degenerate signatures, `writer_sets` chooses among the rest, `model` fits the hidden Markov
model, `measures` computes the entropies, `poor_forgeries` says whether RE can be trusted, `norms`
gives the category boundaries and `menagerie` names the animal.

`clustering` and `own_norms` make new norms. `enrolment` gives a verdict on five signatures from
their `strength`, `verification` judges one more against them, and `likeness` scores any set against
a writer. `verifiers`, `checks` and `coach` build on `dtw` and `cache`. The compiled loops are in
`kernels`.
"""
