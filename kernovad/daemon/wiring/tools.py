import shlex

from kernova_client.protocol.approvals import Approval
from kernova_client.protocol.daemon import NOTICE, Notice
from kernovad import approvals
from kernovad.api.approvals import ApprovalApi
from kernovad.api.tools import ToolApi
from kernovad.daemon.core import Core
from kernovad.engine import Run
from kernovad.tools import ClientTools
from kernovad.tools.steps import ToolSteps


def wire(core: Core) -> None:
    def tell_asker(request: tuple[Run, Approval]) -> None:
        run, approval = request
        if peer := core.peers.instance(run.instance):
            command = f"kernovad approvals approve {approval.id} --data-dir {shlex.quote(str(core.data_dir))}"
            peer.notify(NOTICE, Notice("approval", f"{approval.message} To approve it: {command}"))

    approvals.bind(core.engine)
    core.store.listen(approvals.REQUESTED, tell_asker)
    core.toolbox.add(ClientTools(core.invoker, core.settings.limits.tool_timeout_ms))
    ToolSteps(core.store, core.toolbox, core.settings).bind(core.engine, core.invoker)
    core.apis += [ToolApi(core.store, core.engine, core.peers, core.toolbox), ApprovalApi(core.store)]
