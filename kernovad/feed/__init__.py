"""The run feed: one ordered, resumable view of a run's text, tool calls, progress and approvals.

Most of it is read from the event log. Text is too frequent to commit piece by piece, so it is read from the
model call while that lasts, and from the step's record afterwards. A `feed_texts` row fixes where each call's
text stands among the events. A position counts each event once and each character once, so it is the same for
every follower, and a follower can resume in the middle of a reply.
"""
