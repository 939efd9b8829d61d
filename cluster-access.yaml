AWSTemplateFormatVersion: "2010-09-09"
Description: The security group and the roles that cluster.yaml names.

Parameters:
  Archive:
    Type: String
    Description: The bucket and folder to read, such as my-bucket/archive
    AllowedPattern: '[a-z0-9][a-z0-9.-]+(/[^/]+)*/?'
  Output:
    Type: String
    Description: The bucket and folder to write, such as my-bucket/lpc
    AllowedPattern: '[a-z0-9][a-z0-9.-]+(/[^/]+)*/?'
  Operator:
    Type: String
    Description: The addresses that may connect by SSH, such as 203.0.113.7/32
    AllowedPattern: '\d+\.\d+\.\d+\.\d+/(1[6-9]|2\d|3[0-2])'

Resources:
  Nodes:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: SSH from the operator, and anything between nodes
      SecurityGroupIngress:
        - {IpProtocol: tcp, FromPort: 22, ToPort: 22, CidrIp: {Ref: Operator}}
  BetweenNodes:
    Type: AWS::EC2::SecurityGroupIngress
    Properties:
      GroupId: {"Fn::GetAtt": [Nodes, GroupId]}
      SourceSecurityGroupId: {"Fn::GetAtt": [Nodes, GroupId]}
      IpProtocol: "-1"

  WorkerRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Principal: {Service: ec2.amazonaws.com}, Action: "sts:AssumeRole"}
  HeadRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Principal: {Service: ec2.amazonaws.com}, Action: "sts:AssumeRole"}

  Data:
    Type: AWS::IAM::Policy
    Properties:
      PolicyName: data
      Roles: [{Ref: HeadRole}, {Ref: WorkerRole}]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          # On the whole bucket: without it, S3 answers "denied" for a key that is merely absent.
          - Effect: Allow
            Action: "s3:ListBucket"
            Resource:
              - "Fn::Join": ["", ["arn:aws:s3:::", "Fn::Select": [0, "Fn::Split": [/, Ref: Archive]]]]
              - "Fn::Join": ["", ["arn:aws:s3:::", "Fn::Select": [0, "Fn::Split": [/, Ref: Output]]]]
          # Splitting at // and joining with / allows for a folder that ends in a slash.
          - Effect: Allow
            Action: "s3:GetObject"
            Resource:
              "Fn::Join": [/, "Fn::Split": [//, "Fn::Sub": "arn:aws:s3:::${Archive}/*"]]
          - Effect: Allow
            Action: ["s3:GetObject", "s3:PutObject", "s3:DeleteObject", "s3:AbortMultipartUpload"]
            Resource:
              "Fn::Join": [/, "Fn::Split": [//, "Fn::Sub": "arn:aws:s3:::${Output}/*"]]
          # For buckets that are encrypted with KMS. A key can be used only by S3, for these buckets.
          - Effect: Allow
            Action: ["kms:Decrypt", "kms:GenerateDataKey"]
            Resource: "*"
            Condition:
              StringLike:
                "kms:ViaService": s3.*.amazonaws.com
                # The context is the bucket if it has a bucket key, and otherwise the object.
                "kms:EncryptionContext:aws:s3:arn":
                  - "Fn::Join": ["", ["arn:aws:s3:::", "Fn::Select": [0, "Fn::Split": [/, Ref: Archive]]]]
                  - "Fn::Join": ["", ["arn:aws:s3:::", "Fn::Select": [0, "Fn::Split": [/, Ref: Archive]], "/*"]]
                  - "Fn::Join": ["", ["arn:aws:s3:::", "Fn::Select": [0, "Fn::Split": [/, Ref: Output]]]]
                  - "Fn::Join": ["", ["arn:aws:s3:::", "Fn::Select": [0, "Fn::Split": [/, Ref: Output]], "/*"]]

  Scaling:
    Type: AWS::IAM::Policy
    Properties:
      PolicyName: scaling
      Roles: [{Ref: HeadRole}]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: ["ec2:Describe*", "ec2:RunInstances"]
            Resource: "*"
          - Effect: Allow
            Action: "ec2:CreateTags"
            Resource: "*"
            Condition: {StringEquals: {"ec2:CreateAction": RunInstances}}
          - Effect: Allow
            Action: ["ec2:CreateTags", "ec2:TerminateInstances"]
            Resource: "*"
            Condition: {StringEquals: {"ec2:ResourceTag/ray-cluster-name": lpc}}
          - Effect: Allow
            Action: "ssm:GetParameters"
            Resource: "arn:aws:ssm:*::parameter/aws/service/deeplearning/*"
          # An account's first request for a spot machine needs it.
          - Effect: Allow
            Action: "iam:CreateServiceLinkedRole"
            Resource: "*"
            Condition: {StringEquals: {"iam:AWSServiceName": spot.amazonaws.com}}
          - Effect: Allow
            Action: "iam:PassRole"
            Resource: {"Fn::GetAtt": [WorkerRole, Arn]}

  HeadProfile:
    Type: AWS::IAM::InstanceProfile
    Properties: {InstanceProfileName: lpc-head, Roles: [{Ref: HeadRole}]}
  WorkerProfile:
    Type: AWS::IAM::InstanceProfile
    Properties: {InstanceProfileName: lpc-worker, Roles: [{Ref: WorkerRole}]}

Outputs:
  SecurityGroup:
    Value: {"Fn::GetAtt": [Nodes, GroupId]}
