from django.urls import path

from policies.pages import views

urlpatterns = [
    path("", views.document_list, name="policy-list"),
    path("<int:pk>/", views.document, name="policy-document"),
    path("files/<int:pk>/", views.download, name="policy-download"),
    path("files/<int:pk>/view/", views.download, {"inline": True}, name="policy-pdf"),
]
