from django.urls import path

from reader.sync.fever.calls import answer

# The second address is FreshRSS's. Apps differ over the last slash, and a redirect would lose their POST.
urlpatterns = [path(address + end, answer) for address in ("fever", "api/fever.php") for end in ("", "/")]
