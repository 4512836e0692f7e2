from django.urls import path

from policies.service_links import views

urlpatterns = [
    path("", views.service_list, name="errand-list"),
    path("<int:pk>/", views.service_form, name="errand-form"),
    path("sent/<int:pk>/", views.submission, name="errand-submission"),
]
