from django.urls import path

from hrassist.letters import views

urlpatterns = [
    path("", views.letter_list, name="letter-list"),
    path("verify/", views.verify, name="letter-verify"),
    path("<int:pk>/", views.letter_page, name="letter"),
    path("<int:pk>/pdf/", views.download, name="letter-pdf"),
]
