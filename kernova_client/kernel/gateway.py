from kernova_client.kernel.proxy import Proxy, Remote
from kernova_client.protocol import channels, gateway


class Gateway(Proxy):
    status = Remote(gateway.STATUS)
    create_token = Remote(gateway.CREATE_TOKEN)
    list_tokens = Remote(gateway.LIST_TOKENS)
    revoke_token = Remote(gateway.REVOKE_TOKEN)


class Channels(Proxy):
    define = Remote(channels.DEFINE)
    list = Remote(channels.LIST)
    remove = Remote(channels.REMOVE)
    unsubscribe = Remote(channels.UNSUBSCRIBE)
    receive = Remote(channels.RECEIVE)
    send = Remote(channels.SEND)
    reply = Remote(channels.REPLY)
