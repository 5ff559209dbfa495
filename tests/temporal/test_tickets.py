from kernovad.temporal.tickets import Tickets
from kernovad.temporal.workflow import RunRef

RUN = RunRef(1, "queue/run", 3)


async def test_a_workflow_hears_of_its_runs_end_only_once_a_slow_step_has_unwound():
    signalled = []
    tickets = Tickets(signalled.append)
    with tickets.issue(RUN, "tool.call", "tool:0:0") as taken:
        taken.set_result("execution")
        tickets.ended(RUN)
        assert tickets.agenda(RUN, "execution", "cancelled").ending is None
    assert tickets.agenda(RUN, "execution", "cancelled").ending == "cancelled"
    assert not tickets

    tickets.wake_workflow(RUN)
    assert signalled == [RUN, RUN]
