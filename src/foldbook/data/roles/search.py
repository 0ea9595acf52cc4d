"""One search of a table for what its user left open. Each answer comes with a note, or with a question."""

import shlex
from collections.abc import Mapping, Sequence

import pandas as pd

from foldbook.core.arrays import Ints
from foldbook.core.dataset import ColumnKind, Roles
from foldbook.core.errors import some
from foldbook.data.roles.choosing import best_subject, holds
from foldbook.data.roles.declared import AUTO, Declared
from foldbook.data.roles.hidden import find_combination, find_near_copies, find_stems
from foldbook.data.roles.likeness import Subsample, combined
from foldbook.data.roles.names import Naming, group_word
from foldbook.data.roles.row_ids import are_addresses, are_names, is_plain_id
from foldbook.data.roles.subjects import Candidate
from foldbook.data.roles.times import Clock, find_clock, followed_date, grid_keys, is_calendar, trends_with
from foldbook.data.roles.units import codes_of


class RoleSearch:
    """`open_kinds` are the columns of which nothing was declared, and `ids` those that seem to be row ids."""

    def __init__(
        self,
        frame: pd.DataFrame,
        kinds: Mapping[str, ColumnKind],
        open_kinds: Mapping[str, ColumnKind],
        ids: Sequence[str],
        declared: Declared,
    ) -> None:
        self.frame, self.open_kinds, self.ids, self.declared = frame, open_kinds, ids, declared
        self.notes: list[str] = []
        self.doubts: list[str] = []
        self.sample = Subsample(frame, [name for name in kinds if kinds[name] != "smiles"], declared.targets, ids)
        # A dropped id still shows which rows belong to one subject, and so does one that seldom repeats.
        self.candidates = [Candidate(self.sample, name) for name in self.sample.names if name in open_kinds]
        self.candidates += [each for name in ids if (each := Candidate(self.sample, name)).named]

    def subject_and_clock(self) -> tuple[Candidate | None, Clock | None]:
        sample, declared = self.sample, self.declared
        subject = best_subject(sample, self.candidates) if declared.group == AUTO else None
        group = subject.name if subject else None if declared.group == AUTO else declared.group
        repeats = group is not None and self.frame[group].nunique() <= 0.9 * len(self.frame)
        settled = repeats and (subject is None or subject.naming >= Naming.SUBJECT)
        clock = None
        if declared.time == AUTO and declared.targets and not settled:
            names = [name for name in sample.numbers if name not in (*declared.targets, declared.group)]
            names = [name for name in names if name not in declared.keep or is_calendar(sample, name)]
            clock = find_clock(sample, names, ids=self.ids, subject=group if repeats else None)
            if clock is None and (date := followed_date(sample, names)):
                dated = subject is not None and subject.name == date and not subject.traits
                clock = Clock(date) if not repeats or dated else None
            if clock:
                self.notes.append(
                    f"The target changes over '{clock.time}', so that column is used as the time. To override this, "
                    "set dataset.time=none."
                )
                subject = None if repeats else subject
        elif declared.time not in (AUTO, None):
            clock, subject = self._declared_clock(str(declared.time), subject, settled=settled)
        if subject:
            use = "" if not subject.is_label and not subject.named else " and is not a feature"
            word = group_word(subject.name, len(self.frame) / subject.levels)
            each = f" To score each site, set {_setting('site', subject.name)}." * (word == "site")
            self.notes.insert(
                0,
                f"'{subject.name}' identifies {subject.levels:,} repeated {word}s, so it groups the folds{use}. "
                f"To override this, set dataset.group to another column or to none.{each}",
            )
        if declared.group == AUTO and clock is None:
            self._ask_about([subject] if subject else self.candidates)
        return subject, clock

    def _declared_clock(self, time: str, subject: Candidate | None, *, settled: bool) -> tuple[Clock, Candidate | None]:
        """Series side by side on the calendar that the user named are forecast, and not held out."""
        grid = None if settled or time not in self.sample.names else grid_keys(self.sample, time, self.ids)
        if grid is None:
            return Clock(time), subject
        if subject and not subject.named and (subject.name not in grid[1] or is_calendar(self.sample, time)):
            subject = None
        return Clock(time, () if subject else grid[1]), subject

    def _ask_about(self, candidates: Sequence[Candidate]) -> None:
        for each in candidates:
            if each.doubtful and each.name not in self.declared.drop:
                self.doubts.append(
                    f"Rows that share a value of '{each.name}' have similar targets. The data cannot tell whether "
                    f"its {each.levels:,} values are subjects or the levels of a factor, and the score depends on it.\n"
                    f"  If new rows will have new values, as new patients do: {_setting('group', each.name)}\n"
                    f"  If they will have these same values, as treatments do: {self._keeping(each.name)}"
                )

    def _keeping(self, name: str) -> str:
        return _setting("keep", name, self.declared.keep)

    def is_feature(self, name: str, clock: Clock | None) -> bool:
        """Whether numbers that seem to count the rows are a time or a sweep after all."""
        if is_plain_id(self.frame, name) or name in self.declared.drop:
            return False
        if clock is not None:
            return clock.time == name
        first = self.frame[name].min()
        numbering = first in (0, 1) or first > 999
        if not self.declared.targets or not trends_with(self.sample, name, plainly=numbering):
            return False
        if numbering:
            self.doubts.append(
                f"The target changes with '{name}', which also counts the rows. The score depends on what it is.\n"
                f"  If it is a quantity, such as a dose: {self._keeping(name)}\n"
                f"  If it only numbers the rows: {_setting('drop', name, self.declared.drop)}\n"
                f"  If it is the time: {_setting('time', name)}"
            )
        return True

    def personal(self, group: str | None) -> list[str]:
        """Other columns that identify people: addresses, ids of subjects, and further names for the group."""
        rows = self.frame.iloc[self.sample.rows]

        def identifies(each: Candidate) -> bool:
            if each.is_label and are_addresses(self.frame[each.name]):
                return True
            named = each.naming == Naming.SUBJECT_ID or (each.is_label and each.naming and each.passes)
            if group and named and each.levels >= 10:
                return True
            if self.open_kinds[each.name] == "text" and not are_names(rows[each.name]):
                return False
            finer = group and each.is_label and rows[each.name].nunique() >= max(8, 0.7 * rows[group].nunique())
            return bool(finer and (holds(rows[each.name], rows[group]) or holds(rows[group], rows[each.name])))

        return [each.name for each in self.candidates if each.name != group and identifies(each)]

    def unnamed_units(self, roles: Roles) -> Ints | None:
        sample, declared = self.sample, self.declared
        undo = "To split them, set dataset.group=none."
        for name in roles.ids if declared.group == AUTO else ():
            if (units := find_stems(sample, name)) is not None:
                self.notes.append(
                    f"The ids in '{name}' start with {units.max() + 1:,} repeated names. These may be subjects, so "
                    f"each stays in one fold. {undo}"
                )
                return units
        if roles.time or declared.group != AUTO:
            return None
        if key := find_combination(sample, [name for name in sample.names if name not in declared.keep]):
            self.notes.append(f"Rows with the same {some(key)} look like one subject, so they stay in one fold. {undo}")
            return combined([codes_of(self.frame[name]) for name in key])
        used = [name for name in sample.names if name in roles.features]
        if declared.copies and (units := find_near_copies(sample, used)) is not None:
            self.notes.append(
                f"{len(units) - units.max() - 1:,} rows are near copies of others, and stay in one fold with them. "
                "To split them, set dataset.copies=split."
            )
            return units
        return None


def _setting(key: str, name: str, others: Sequence[str] = ()) -> str:
    value = "[" + ",".join(map(repr, [*others, name])) + "]" if others else name
    return shlex.quote(f"dataset.{key}={value}")
