# Each row, or each subject, is scored by a model of all the others.
kind: leave_one_out
