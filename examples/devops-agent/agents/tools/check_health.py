from agents._services import Service, request

from kernova_client import tool


@tool("check-health", idempotent=True)
def check_health(service: Service) -> dict:
    """Check whether a service is healthy."""
    try:
        return request(service, "GET", "/health")
    except OSError as error:
        return {"status": "unreachable", "error": str(error)}
