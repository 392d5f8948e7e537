// A PAM module that simulates push authentication: it shows a menu, and approves after the number of seconds
// in the file named by its argument.
#include <chrono>
#include <cstdlib>
#include <fstream>
#include <security/pam_ext.h>
#include <security/pam_modules.h>
#include <string_view>
#include <thread>

// NOLINTBEGIN(readability-identifier-naming): PAM chooses these names.
extern "C" int pam_sm_authenticate(pam_handle_t* pam, int /*flags*/, int argc, const char** argv)
{
    char* choice = nullptr;
    pam_info(pam, "Two-factor login\n 1. Push to your phone\n 2. Call your phone");
    pam_prompt(pam, PAM_PROMPT_ECHO_ON, &choice, "Passcode or option (1-2): ");
    const bool pushed = choice && std::string_view(choice) == "1";
    std::free(choice);
    if (!pushed || argc < 1)
        return PAM_AUTH_ERR;

    int seconds = 0;
    std::ifstream(argv[0]) >> seconds;
    std::this_thread::sleep_for(std::chrono::seconds(seconds));
    pam_info(pam, "Approved. Logging you in.");
    return PAM_SUCCESS;
}

extern "C" int pam_sm_setcred(pam_handle_t* /*pam*/, int /*flags*/, int /*argc*/, const char** /*argv*/)
{
    return PAM_SUCCESS;
}
// NOLINTEND(readability-identifier-naming)
