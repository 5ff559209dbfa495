"""Short ways to write a workflow's steps."""


def step(id, type, on_failure="stop", **config):
    return {"id": id, "type": type, "config": config, "on_failure": on_failure}


def echo(id, /, **input):
    return {"id": id, "action": "echo", "input": input}


def condition(id, value, then=(), otherwise=(), **tests):
    return step(id, "condition", value=value, then=then, **{"else": otherwise}, **tests)


def statuses(instance):
    return {each.id: each.status for each in instance.steps}
