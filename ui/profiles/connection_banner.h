#pragma once

#include "ui/banner.h"
#include "ui/services.h"

namespace bd {

// Shows the connection status of a saved profile, or the error in its file, with an action button.
class ConnectionBanner : public Banner {
    Q_OBJECT

public:
    explicit ConnectionBanner(Services& services);

    void setProfile(const std::optional<StoredProfile>& stored);
    // Logs in, or opens the profile file if it is invalid.
    void triggerAction();

private:
    void refresh();

    Services& m_services;
    std::optional<StoredProfile> m_stored;
};

} // namespace bd
