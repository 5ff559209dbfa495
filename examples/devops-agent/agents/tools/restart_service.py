from agents._services import Service, request

from kernova_client import tool


@tool("restart-service", requires_approval=True)
def restart_service(service: Service) -> dict:
    """Restart a service that is unhealthy."""
    request(service, "POST", "/restart")
    return {"restarted": True, **request(service, "GET", "/health")}
