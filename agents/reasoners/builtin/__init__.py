"""The built-in reasoner. It needs no key, and sends nothing out of the machine."""


def warm_up() -> None:
    from agents.reasoners.planning import router
    from hrassist.employees.linking import link

    link("")
    router.probabilities("hello")
