from agents._services import Service, request

from kernova_client import tool


@tool("get-metrics", idempotent=True)
def get_metrics(service: Service) -> dict:
    """Get a service's memory use, uptime and count of restarts."""
    return request(service, "GET", "/metrics")
