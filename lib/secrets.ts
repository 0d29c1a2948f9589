import { SecretValue } from 'aws-cdk-lib';
import { Secret } from 'aws-cdk-lib/aws-secretsmanager';
import { Construct } from 'constructs';
import { VARIABLES } from '../shared/aws/environment.js';
import type { MusterFunction } from './muster-function.js';

/** The template holds no secret's value, and a function's environment holds only its address. */
export class Secrets extends Construct {
  readonly adminKey: Secret = new Secret(this, 'AdminKey', {
    description: "The admin key of Muster's API",
    generateSecretString: { passwordLength: 48, excludePunctuation: true },
  });

  // Change none of these properties: CloudFormation may answer an update by writing the empty value again.
  readonly modelKeys: Secret = new Secret(this, 'ModelKeys', {
    description: "The keys of Muster's model providers, as a JSON object",
    secretStringValue: SecretValue.unsafePlainText('{}'),
  });

  // The same holds here.
  readonly registries: Secret = new Secret(this, 'Registries', {
    description: "The addresses and tokens of Muster's package registries, as a JSON object",
    secretStringValue: SecretValue.unsafePlainText('{}'),
  });

  // And here.
  readonly integrations: Secret = new Secret(this, 'Integrations', {
    description: "The tokens of Muster's integrations, as a JSON object",
    secretStringValue: SecretValue.unsafePlainText('{}'),
  });

  grantIntegrations(grantee: MusterFunction): void {
    grantValue(grantee, this.integrations, VARIABLES.integrationSecretsArn);
  }

  grantRegistries(grantee: MusterFunction): void {
    grantValue(grantee, this.registries, VARIABLES.registriesArn);
  }

  grantAdminKey(grantee: MusterFunction): void {
    grantValue(grantee, this.adminKey, VARIABLES.adminKeyArn);
  }

  grantModelKeys(grantee: MusterFunction): void {
    grantValue(grantee, this.modelKeys, VARIABLES.modelKeysArn);
  }
}

function grantValue(grantee: MusterFunction, { secretArn }: Secret, variable: string): void {
  grantee.addEnvironment(variable, secretArn);
  grantee.allow(['secretsmanager:GetSecretValue'], secretArn);
}
