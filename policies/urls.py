from django.urls import path

from policies import views

urlpatterns = [
    path("", views.document_list, name="policy-list"),
    path("<int:pk>/", views.document, name="policy-document"),
]
