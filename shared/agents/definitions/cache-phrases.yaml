review_reused: This approval is reused from an earlier task with the same files, goal, checks, reviewer and model.
