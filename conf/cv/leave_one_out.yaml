# Test on each row or subject, after training on all the others.
kind: leave_one_out
