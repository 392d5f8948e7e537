function talk()
% Lab 1 works and then sends 8000 bytes, for which lab 2 waits.
if labindex == 1
    for k = 1:3
        work();
    end
    labSend(zeros(1, 1000), 2);
else
    listen();
end
end

function work()
pause(0.2);
end

function listen()
labReceive(1);
end
