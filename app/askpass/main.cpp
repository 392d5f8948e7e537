// ssh runs this program to show a prompt. It forwards the prompt to the Batchdeck process that started ssh,
// and prints the answer.
#include "backend/platform/child_process.h"
#include "backend/platform/local_sockets.h"

#include <iostream>

int main(int argc, char** argv)
{
    const bd::Fd socket = bd::connectToSocket(qEnvironmentVariable("BATCHDECK_ASKPASS_SOCKET"));
    const QByteArray style = qgetenv("SSH_ASKPASS_PROMPT");
    QByteArray question = style + '\n' + (argc > 1 ? argv[1] : "");
    bd::sendSome(socket, question);
    bd::endOutput(socket);
    if (style == "none") // a notice, such as to touch a key
        return 0;

    const QByteArray answer = bd::receiveAll(socket, bd::Deadline::max());
    if (answer.endsWith('\n'))
        return std::cout.write(answer.constData(), answer.size()).flush() ? 0 : 1;
    // Batchdeck has exited. ssh would treat a failure as an empty password, and the site would count a failed
    // login.
    if (qEnvironmentVariableIsSet("BATCHDECK_ASKPASS_SOCKET"))
        bd::terminateProcessGroup(); // the process group holds only that ssh and this process
    return 1;
}
