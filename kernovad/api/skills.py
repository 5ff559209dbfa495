from kernova_client.protocol import skills as rpc
from kernova_client.protocol.base import Listing, Page
from kernovad.api.caller import Caller, serves
from kernovad.store import page_of_list
from kernovad.tools.skills import Skills


class SkillApi:
    def __init__(self, skills: Skills) -> None:
        self._skills = skills

    @serves(rpc.LIST)
    async def list(self, caller: Caller, params: Listing) -> Page[rpc.Skill]:
        return page_of_list(await self._skills.list(), params)

    @serves(rpc.READ)
    async def read(self, caller: Caller, params: rpc.ReadSkill) -> rpc.SkillText:
        return await self._skills.read(params.name, params.file)
